#!/usr/bin/env bash
# Deploys three masters on the fake Ironic, plans again, and destroys them.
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
(cd "$demo/../.." && go build -o "$plugins/" . ./examples/demo/bootstraphost)

step "Starting a fake Ironic and a web server for images"
start_server "$plugins/terraform-provider-ironic" fake-ironic --listen 127.0.0.1:0
export TF_VAR_ironic_url=$url
start_server "$plugins/bootstraphost" rhcos.qcow2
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

step "terraform plan, again"
terraform_showing '^No changes' plan -detailed-exitcode

step "terraform destroy"
terraform_showing '^Destroy complete' destroy -auto-approve
