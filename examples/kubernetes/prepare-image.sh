#!/bin/sh
# Runs as root inside a Debian 13 image that has kubeadm, kubelet and kubectl in /usr/bin. Add your own needs here.
set -eu

chown root:root /usr/bin/kubeadm /usr/bin/kubelet /usr/bin/kubectl
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
  ca-certificates containerd containernetworking-plugins curl iproute2 iptables jq keepalived
apt-get clean

# Pod networks install their plugins in /opt/cni/bin, and expect the standard ones there.
mkdir -p /opt/cni/bin /etc/containerd
cp /usr/lib/cni/* /opt/cni/bin/
cat >/etc/containerd/config.toml <<'END'
version = 2

# Debian's containerd would look in /usr/lib/cni.
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/opt/cni/bin"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { SystemdCgroup = true }
END

printf '%s\n' overlay br_netfilter >/etc/modules-load.d/kubernetes.conf
echo 'net.ipv4.ip_forward = 1' >/etc/sysctl.d/60-kubernetes.conf

# kubeadm writes the files that this names. Until then the kubelet fails, and is started again.
cat >/etc/systemd/system/kubelet.service <<'END'
[Unit]
Description=Kubernetes node agent
Wants=network-online.target
After=network-online.target containerd.service
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
END
systemctl enable containerd kubelet

# An update of containerd or keepalived would restart it outside the host's turn. Updates come with a new image.
systemctl mask apt-daily.timer apt-daily-upgrade.timer
