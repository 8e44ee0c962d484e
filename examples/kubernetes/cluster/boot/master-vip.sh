#!/bin/sh
# Hands the VIP to another master while this one is cordoned, so that clients have moved before its API server stops.
set -eu
: "${NODE:?}"
leave=/run/control-plane-services/leave
mkdir -p "${leave%/*}"

[ -e finished ] || exit 0
kubectl --kubeconfig /etc/kubernetes/kubelet.conf get node "$NODE" --watch --output 'jsonpath={.spec.unschedulable}{"\n"}' |
  while read -r cordoned; do
    if [ "$cordoned" = true ]; then touch "$leave"; else rm -f "$leave"; fi
  done
