#!/bin/sh
# Makes the node image from a stock Debian 13 image, on a Linux machine of the servers' architecture.
set -eu

fail() {
  echo "$*" >&2
  exit 1
}

if [ $# != 2 ] || [ ! -f "$1" ]; then fail "Usage: $0 debian-13-generic-amd64.qcow2 FOLDER_WITH_KUBEADM_KUBELET_AND_KUBECTL"; fi
command -v virt-customize >/dev/null || fail "This needs virt-customize, which Debian has in guestfs-tools."
for program in kubeadm kubelet kubectl; do
  [ -x "$2/$program" ] || fail "$2/$program is missing, or is not executable."
done

# The module compares the version in this name with kubernetes_version.
version=$("$2/kubeadm" version --output short)
[ "$("$2/kubelet" --version)" = "Kubernetes $version" ] || fail "kubeadm is $version, and the kubelet is not."
image=kubernetes-$version.qcow2

cp -- "$1" "$image.part"
chmod u+w "$image.part"
virt-customize --format qcow2 --add "$image.part" \
  --copy-in "$2/kubeadm:/usr/bin" --copy-in "$2/kubelet:/usr/bin" --copy-in "$2/kubectl:/usr/bin" \
  --run "$(dirname "$0")/prepare-image.sh" --truncate /etc/machine-id
mv "$image.part" "$image"
echo "Made $image."
