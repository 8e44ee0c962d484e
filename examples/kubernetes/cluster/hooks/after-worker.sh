#!/bin/sh
# Usage: after-worker.sh SECRETS_DIR
# Lets a worker into the cluster, or deletes the Node of one that has left. It is safe to repeat.
set -eu
secrets=$1 NODE=$IRONIC_NODE_NAME
export KUBECONFIG="$secrets/admin.conf"
. "$(dirname "$0")/../common.sh"
. "$(dirname "$0")/checks.sh"

# user_data.tf works out the same token, and gives it to this worker alone.
key=$(tr -d '[:space:]' <"$secrets/join.key")
id=$(printf %s "$NODE" | sha256sum)
secret=$(printf %s "$NODE $key" | sha256sum)
id=$(printf %.6s "$id") secret=$(printf %.16s "$secret")

# The token expires by itself if this hook is killed. That time zone is an hour ahead of UTC.
create_token() {
  kube get secret --namespace kube-system "bootstrap-token-$id" >/dev/null 2>&1 || kube create --filename - <<END
apiVersion: v1
kind: Secret
type: bootstrap.kubernetes.io/token
metadata: { namespace: kube-system, name: bootstrap-token-$id }
stringData:
  token-id: "$id"
  token-secret: "$secret"
  expiration: "$(TZ=UTC-1 date +%Y-%m-%dT%H:%M:%SZ)"
  usage-bootstrap-authentication: "true"
  auth-extra-groups: system:bootstrappers:kubeadm:default-node-token
END
}

case $IRONIC_TURN_REASON in
"power off") ;;
remove) retry kube delete node "$NODE" --ignore-not-found ;;
*)
  # The provider ends this wait after ready_timeout.
  until (check_kubelet "$NODE"); do
    echo "Waiting for $NODE to join. See \"journalctl -u kubernetes-boot\" there." >&2
    create_token || true
    sleep 5
  done
  retry kube delete secret --namespace kube-system "bootstrap-token-$id" --ignore-not-found
  retry kube uncordon "$NODE"
  ;;
esac
