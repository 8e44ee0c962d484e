#!/bin/sh
# Joins the cluster. systemd runs this until it succeeds. The file "status" is what worker-ready.sh answers meanwhile.
set -eu
: "${NODE:?}" "${VIP:?}" "${VERSION:?}"
export KUBECONFIG=join.conf

stop() {
  echo "$*" | tee status >&2
  exit 1
}

minor() { echo "$1" | cut -d . -f 2; }

image=$(kubeadm version --output short)
[ "$image" = "v$VERSION" ] || stop "The image has Kubernetes $image, and kubernetes_version is $VERSION."

cluster=$(curl --silent --fail --noproxy '*' --max-time 10 --cacert pki/ca.crt "https://$VIP:6443/version" | jq --raw-output .gitVersion)
[ -n "$cluster" ] || stop "The cluster's API does not answer at $VIP."
[ "$(minor "$VERSION")" -le "$(minor "$cluster")" ] || stop "The masters run $cluster, and a worker must not be newer."

if [ -e joining ]; then
  kubeadm reset --force
  rm joining
fi

# The token is valid only while after-worker.sh waits for this host.
status=$(kubectl --request-timeout=30s get node "$NODE" --ignore-not-found \
  --output 'jsonpath={.status.conditions[?(@.type=="Ready")].status}') || stop "Waiting to be let in."
[ "$status" != True ] || stop "Waiting for the cluster to notice that the old system is gone."

touch joining
kubeadm join --config join.yaml || stop 'kubeadm could not join. See "journalctl -u kubernetes-boot".'
touch finished
