#!/bin/sh
# Usage: after-master.sh SECRETS_DIR ADDRESS
# Puts a master back into service, or takes what is left of it out of the cluster. It is safe to repeat.
set -eu
address=$2 NODE=$IRONIC_NODE_NAME
export KUBECONFIG="$1/admin.conf"
. "$(dirname "$0")/../common.sh"
. "$(dirname "$0")/checks.sh"

check_joined() {
  check_master "$NODE" "$address"
  [ "$(kube get node "$NODE" --output 'jsonpath={.metadata.annotations.kubernetes-boot}')" = finished ] ||
    fail "$NODE has not finished joining. See \"journalctl -u kubernetes-boot\" there."
}

case $IRONIC_TURN_REASON in
"power off") ;;
remove)
  # The member is still there if the host was dead, and its first hook failed.
  find_peer
  [ -n "$peer" ] || fail "No other master is Ready."
  retry remove_member "$address"
  retry kube delete node "$NODE" --ignore-not-found
  ;;
*)
  # The provider ends this wait after ready_timeout.
  until (check_joined); do sleep 5; done
  retry kube uncordon "$NODE"
  ;;
esac
