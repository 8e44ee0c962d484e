#!/bin/sh
# Usage: before-master.sh SECRETS_DIR KUBERNETES_VERSION
# Makes the cluster able to do without a master. It is safe to repeat.
set -eu
secrets=$1 version=$2 NODE=$IRONIC_NODE_NAME
export KUBECONFIG="$secrets/admin.conf"
. "$(dirname "$0")/../common.sh"
. "$(dirname "$0")/checks.sh"

check_others() {
  echo "$others" | while read -r name address _; do check_master "$name" "$address"; done || return
  listed=$(list_members) && alarms=$(etcdctl_on "$peer" alarm list) || return
  [ -z "$alarms" ] || fail "etcd has an alarm: $alarms"
  voters=$(echo "$listed" | awk -F ', ' -v node="$NODE" '$3 "" != node { print ($6 == "false" ? $3 : "learner:" $1) }' | sort | xargs)
  names=$(echo "$others" | cut -d ' ' -f 1 | sort | xargs)
  [ "$voters" = "$names" ] || fail "The other etcd members ($voters) are not the other masters ($names)."
}

# The pods of a dead host never end, so the drain does not wait for those that are long overdue.
drain() { kube drain "$NODE" --ignore-daemonsets --delete-emptydir-data --skip-wait-for-delete-timeout 60; }

# etcd's image has no program that could send a file, so the kubelet serves it from the host's /var/log.
save_snapshot() {
  file=$secrets/etcd-$(date -u +%Y%m%dT%H%M%SZ).db
  umask 077
  etcdctl_on "$1" snapshot save /var/log/etcd/snapshot.db &&
    kube get --request-timeout=0 --raw "/api/v1/nodes/$1/proxy/logs/etcd/snapshot.db" >"$secrets/etcd.part" &&
    mv "$secrets/etcd.part" "$file"
}

find_peer
case $IRONIC_TURN_REASON in
rebuild | reimage) check_version "$version" "$masters" && leaves=true needs=2 || exit ;;
remove) leaves=true needs=1 ;;
*) leaves=false needs=0 ;;
esac
[ "$(echo "$others" | grep -c .)" -ge "$needs" ] ||
  fail "$NODE would lose its etcd data, and too few masters would be left. Grow the cluster to three masters first."
if [ -z "$others" ]; then
  drain
  exit
fi
[ -n "$peer" ] || fail "No other master is Ready."
retry check_others

read -r _ address running status <<END
$(echo "$masters" | awk -v node="$NODE" '$1 "" == node')
END
[ -z "$address" ] || drain
members=$(retry list_members)

if $leaves && [ "$running" != "v$version" ]; then
  # NODE's disk is about to be written, which disposes of the copy there.
  { [ "$status" = True ] && save_snapshot "$NODE"; } || save_snapshot "$peer" || fail "No snapshot of etcd could be saved."
fi

# etcdctl refuses this unless NODE is the leader. The pause also lets a cordoned master hand the VIP on.
successor=$(echo "$members" | awk -F ', ' -v peer="$peer" '$3 "" == peer { print $1 }')
etcdctl_on "$peer" --endpoints "https://$address:2379" move-leader "$successor" || true
sleep 10

# A drain can take long, and the others may have changed meanwhile.
retry check_others
if $leaves; then retry remove_member "$address"; fi
