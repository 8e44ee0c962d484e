#!/bin/sh
# Founds the cluster, or joins it. systemd runs this until it succeeds, so empty files record how far it has come.
set -eu
: "${ADDRESS:?}" "${VIP:?}" "${VERSION:?}" "${TOKEN_ID:?}"
export KUBECONFIG=/etc/kubernetes/admin.conf
. ./common.sh

install_cas() {
  mkdir -p /etc/kubernetes
  cp -R pki /etc/kubernetes/
  kubeadm init phase kubeconfig admin --config init.yaml
}

# The provider marks one master of a group that has never run. Without that mark, silence at the VIP proves nothing.
may_found() {
  [ "$(cloud-init query ds.meta_data.rollout_founder 2>/dev/null)" = true ] || return
  if curl --silent --insecure --noproxy '*' --max-time 10 --output /dev/null "https://$VIP:6443/"; then touch vip-answered; fi
  [ ! -e vip-answered ]
}

# Others may have joined before a try fails, so the next one resets nothing. kubeadm keeps what it has made.
found() {
  [ -e founding ] || kubeadm init phase preflight --config init.yaml
  touch founding
  [ -e founded ] || kubeadm init --config init.yaml --skip-phases preflight,show-join-command --skip-token-print
  touch founded
  kube apply --server-side --filename pod-network.yaml
}

# etcd takes one new member at a time. The lock of a master that died while it held it lapses after 30 minutes.
take_lock() {
  lock=$(kube get configmap master-join --namespace kube-system --ignore-not-found --output 'jsonpath={.data.holder} {.metadata.creationTimestamp}')
  holder=${lock% *}
  if [ -n "$holder" ]; then
    [ "$holder" = "$NODE" ] || [ "$(date -d "${lock#* } + 30 minutes" +%s)" -lt "$(date +%s)" ] || fail "Waiting for $holder to join."
    drop_lock
  fi
  kube create configmap master-join --namespace kube-system --from-literal "holder=$NODE"
  trap 'drop_lock || true' EXIT
}

drop_lock() { kube delete configmap master-join --namespace kube-system --ignore-not-found; }

join() {
  find_peer
  [ -n "$peer" ] || fail "Waiting for another master to be Ready."
  check_version "$VERSION" "$others"
  if [ -e joining ]; then
    # The member goes before its data, since the quorum may count on it.
    remove_member "$ADDRESS"
    kubeadm reset --force
    rm joining
    install_cas
  fi
  status=$(node_status)
  [ "$status" != True ] || fail "Waiting for the cluster to notice that the old system of $NODE is gone."

  take_lock
  [ -z "$status" ] || kube annotate node "$NODE" kubernetes-boot-
  retry remove_member "$ADDRESS"
  # "kubeadm join" takes the control plane's version and settings from the cluster, and not from the image.
  kubeadm init phase upload-config kubeadm --config init.yaml
  kubeadm init phase bootstrap-token --config init.yaml --skip-token-print
  touch joining
  kubeadm join --config join.yaml
}

# The rest of what "kubeadm upgrade" does. kube-proxy must not be newer than any API server, so the last master does it.
update_addons() {
  find_peer
  if echo "$others" | awk -v version="v$VERSION" 'NF && $3 != version { exit 1 }'; then
    kubeadm init phase upload-config kubelet --config init.yaml
    kubeadm init phase addon all --config init.yaml
  fi
}

image=$(kubeadm version --output short)
[ "$image" = "v$VERSION" ] || fail "The image has Kubernetes $image, and kubernetes_version is $VERSION."

if [ ! -e member ]; then
  install_cas
  if [ -e founding ] || may_found; then found; else join; fi
  touch member
fi
[ -e founding ] || update_addons
kube delete secret --namespace kube-system "bootstrap-token-$TOKEN_ID" --ignore-not-found
kube annotate node "$NODE" --overwrite kubernetes-boot=finished
touch finished
