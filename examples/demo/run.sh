#!/usr/bin/env bash
# Fills an image cache, deploys three masters on the fake Ironic, plans again, upgrades them
# in turn, and destroys them.
# Needs Go and Terraform. Everything stays on loopback and in a temporary folder.
set -euo pipefail

demo=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
servers=()

clean_up() {
  for pid in ${servers[@]+"${servers[@]}"}; do
    kill "$pid" 2>/dev/null || true
  done
  wait
  rm -rf "$work"
}
trap clean_up EXIT

step() {
  printf '\n==> %s\n' "$1"
}

# Runs a server in the background, and sets url to the address that it announces.
start_server() {
  local log=$work/server-${#servers[@]}.log
  : >"$log"
  "$@" >>"$log" 2>&1 &
  servers+=($!)
  for _ in {1..300}; do
    url=$(sed -n 's/.* listening on \(http[^ ]*\).*/\1/p' "$log")
    if [[ $url ]] || ! kill -0 $! 2>/dev/null; then break; fi
    sleep 0.1
  done
  cat "$log"
  [[ $url ]]
}

step "Building the provider"
plugins=$work/bin
mkdir -p "$plugins"
(cd "$demo/../.." && go build -o "$plugins/" .)
provider=$plugins/terraform-provider-ironic

step "Starting a fake Ironic"
start_server "$provider" fake-ironic --listen 127.0.0.1:0 --step-time 500ms
export TF_VAR_ironic_url=$url

step "Starting a mirror, with stand-ins for an image and the agent"
mkdir "$work/mirror" "$work/cache"
for version in 1 2; do
  # One sector with a partition table: the cache publishes nothing that is not a disk.
  {
    printf '%-446s' "not version $version of an operating system"
    printf '\0\0\0\0\203'
    head -c 59 /dev/zero
    printf '\125\252'
  } | gzip >"$work/mirror/rhcos-$version.qcow2.gz"
done
touch "$work"/mirror/master-{0,1,2}
echo "not a kernel" >"$work/mirror/agent.kernel"
echo "not a ramdisk" >"$work/mirror/agent.initramfs"
unset IRONIC_CACHE_TOKEN # Without a token, "cache serve" only serves files.
start_server "$provider" cache serve --dir "$work/mirror" --listen 127.0.0.1:0
export TF_VAR_mirror_url=$url

step "Starting the bootstrap host's image cache"
"$provider" cache fetch --dir "$work/cache" --kernel "$url/agent.kernel" --ramdisk "$url/agent.initramfs"
IRONIC_CACHE_TOKEN=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
export IRONIC_CACHE_TOKEN
start_server "$provider" cache serve --dir "$work/cache" --listen 127.0.0.1:0
export TF_VAR_image_port=${url##*:}

cd "$work"
cp "$demo/main.tf" .
cat >terraformrc <<END
provider_installation {
  dev_overrides {
    "metalseed/ironic" = "$plugins"
  }
}
END
export TF_CLI_CONFIG_FILE=$work/terraformrc TF_IN_AUTOMATION=1 TF_INPUT=0 CHECKPOINT_DISABLE=1

# Shows only the lines that match $1, or everything if Terraform fails.
terraform_showing() {
  terraform "${@:2}" -no-color 2>&1 | tee terraform.log | grep --line-buffered -E "$1" || {
    cat terraform.log
    return 1
  }
}

step "terraform apply"
terraform_showing '^Plan:|complete' apply -auto-approve

step "terraform output"
terraform output -raw masters

step "The cache"
(cd cache && find images -type f ! -path '*/.*' | sort)

step "terraform plan, again"
terraform_showing '^No changes' plan -detailed-exitcode

step "terraform apply, with a new image: one master at a time"
export TF_VAR_image=rhcos-2.qcow2.gz
TF_LOG_PROVIDER=info terraform_showing '^Plan:|^Apply complete|it is the turn of|asking Ironic|ready' apply -auto-approve |
  sed -E -e '/^ +[-+~ ] /d' -e 's/.*provider-ironic: (.*): @module.*/  \1/'

step "watch --once"
"$provider" watch --once --url "$TF_VAR_ironic_url"

step "terraform destroy"
terraform_showing '^Destroy complete' destroy -auto-approve
