# shellcheck shell=sh
# What the hooks and the masters both do to the cluster. NODE is the host concerned, and KUBECONFIG is an admin's.

: "${NODE:?}"

fail() {
  echo "$*" >&2
  exit 1
}

# Repeats a command for five minutes. It runs in a subshell, so that "fail" ends only one try.
retry() {
  tries=1
  until ("$@"); do
    [ "$tries" -lt 60 ] || return 1
    tries=$((tries + 1))
    sleep 5
  done
}

# Talks to the VIP, or to $server once that is set.
kube() { kubectl --request-timeout=30s ${server:+"--server=$server"} "$@"; }

# Prints a line for each master: name, address, version, and True if its Node is Ready.
list_masters() {
  kube get nodes --selector node-role.kubernetes.io/control-plane --output \
    'jsonpath={range .items[*]}{.metadata.name} {.status.addresses[?(@.type=="InternalIP")].address} {.status.nodeInfo.kubeletVersion} {.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}'
}

# Sets masters and others to such lines. Sets peer to another master that is Ready, or to nothing. From then on all
# requests go to the peer, because the VIP may be on NODE, whose API server stops with its etcd member.
find_peer() {
  masters=$(retry list_masters) || fail "The cluster's API does not answer."
  others=$(echo "$masters" | awk -v node="$NODE" '$1 "" != node')
  peer=$(echo "$others" | awk '$4 == "True" { print $1; exit }')
  server=$(echo "$others" | awk '$4 == "True" { print "https://" $2 ":6443"; exit }')
}

# Prints True if NODE's Node is Ready, and nothing if there is no such Node.
node_status() {
  kube get node "$NODE" --ignore-not-found --output 'jsonpath={.status.conditions[?(@.type=="Ready")].status}'
}

# Usage: check_version VERSION MASTERS. Fails unless VERSION has each master's minor version, or the next.
check_version() {
  echo "$2" | awk -v wanted="$1" 'NF {
    split($3, has, "."); split(wanted, to, ".")
    if (to[2] + 0 < has[2] + 0) why = "Kubernetes cannot go back across a minor version"
    if (to[2] + 0 > has[2] + 1) why = "Kubernetes cannot skip a minor version"
    if (why) { print why ": " $1 " runs " $3 ", and kubernetes_version is " wanted "."; exit 1 }
  }' >&2
}

# Usage: etcdctl_on MASTER ARGUMENT...
etcdctl_on() {
  pod=etcd-$1 pki=/etc/kubernetes/pki/etcd
  shift
  kube exec --namespace kube-system "$pod" --container etcd -- \
    etcdctl --cacert $pki/ca.crt --cert $pki/healthcheck-client.crt --key $pki/healthcheck-client.key "$@"
}

# Prints a line for each etcd member: ID, status, name, peer URL, client URL, and true for a learner.
list_members() { etcdctl_on "$peer" member list; }

# Usage: remove_member [ADDRESS]. A member that has never started has no name, and is known only by its address.
remove_member() {
  listed=$(list_members) || return
  for id in $(echo "$listed" | awk -F ', ' -v node="$NODE" -v url="https://${1:-}:2380" '$3 "" == node || $4 == url { print $1 }'); do
    etcdctl_on "$peer" member remove "$id" || return
  done
}
