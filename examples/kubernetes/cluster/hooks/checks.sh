# shellcheck shell=sh
# Checks that ask the hosts themselves. A Node's status can be most of a minute old.

# Usage: check_kubelet NAME
check_kubelet() {
  kube get --raw "/api/v1/nodes/$1/proxy/healthz" >/dev/null || fail "The kubelet of $1 does not answer."
  kube wait --for condition=Ready --timeout 0 node "$1" >/dev/null || fail "The Node $1 is not Ready."
}

# Usage: check_master NAME ADDRESS. An API server is ready only while the etcd member beside it has a leader.
check_master() {
  check_kubelet "$1"
  kube --server "https://$2:6443" get --raw /readyz >/dev/null || fail "The API server of $1 is not ready."
  kube wait --for condition=Ready --timeout 0 --namespace kube-system pod \
    "etcd-$1" "kube-apiserver-$1" "kube-controller-manager-$1" "kube-scheduler-$1" >/dev/null ||
    fail "A control plane pod of $1 is not Ready."
}
