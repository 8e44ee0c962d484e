# Debian: the "generic" build has drivers for real servers, and "genericcloud" has not.
resource "ironic_image_cache" "debian" {
  source_url          = "https://cloud.debian.org/images/cloud/trixie/20251117-2299/debian-13-generic-amd64-20251117-2299.tar.xz"
  source_checksum_url = "https://cloud.debian.org/images/cloud/trixie/20251117-2299/SHA512SUMS"
}

# Ubuntu: the .img is a whole disk in qcow2. The .tar.gz holds only a partition, and would not boot.
resource "ironic_image_cache" "ubuntu" {
  source_url          = "https://cloud-images.ubuntu.com/releases/noble/release-20251213/ubuntu-24.04-server-cloudimg-amd64.img"
  source_checksum_url = "https://cloud-images.ubuntu.com/releases/noble/release-20251213/SHA256SUMS"
}

# Fedora
resource "ironic_image_cache" "fedora" {
  source_url          = "https://mirror.example.com/fedora/linux/releases/44/Cloud/x86_64/images/Fedora-Cloud-Base-Generic-44-1.7.x86_64.qcow2"
  source_checksum_url = "https://mirror.example.com/fedora/linux/releases/44/Cloud/x86_64/images/Fedora-Cloud-44-1.7-x86_64-CHECKSUM"
}

# Rocky Linux
resource "ironic_image_cache" "rocky" {
  source_url          = "https://mirror.example.com/rocky/9/images/x86_64/Rocky-9-GenericCloud-Base-9.8-20260525.0.x86_64.qcow2"
  source_checksum_url = "https://mirror.example.com/rocky/9/images/x86_64/CHECKSUM"
}

# AlmaLinux
resource "ironic_image_cache" "alma" {
  source_url          = "https://mirror.example.com/almalinux/9/cloud/x86_64/images/AlmaLinux-9-GenericCloud-9.8-20260526.x86_64.qcow2"
  source_checksum_url = "https://mirror.example.com/almalinux/9/cloud/x86_64/images/CHECKSUM"
}

# openSUSE: take the name with a snapshot or build in it. The list of an undated link may name only that file.
resource "ironic_image_cache" "opensuse" {
  source_url          = "https://mirror.example.com/opensuse/tumbleweed/appliances/openSUSE-MicroOS.x86_64-16.0.0-OpenStack-Cloud-Snapshot20260207.qcow2"
  source_checksum_url = "https://mirror.example.com/opensuse/tumbleweed/appliances/openSUSE-MicroOS.x86_64-16.0.0-OpenStack-Cloud-Snapshot20260207.qcow2.sha256"
}

# Flatcar: the OpenStack build reads Ignition from the config drive.
resource "ironic_image_cache" "flatcar" {
  source_url          = "https://stable.release.flatcar-linux.net/amd64-usr/3510.2.2/flatcar_production_openstack_image.img.bz2"
  source_checksum_url = "https://stable.release.flatcar-linux.net/amd64-usr/3510.2.2/flatcar_production_openstack_image.img.bz2.DIGESTS"
}

# Talos: the "openstack" build reads its machine config from the config drive, and "metal" does not.
# The free Image Factory has no checksum list. GitHub's releases have sha256sum.txt, but now only "metal".
resource "ironic_image_cache" "talos" {
  source_url = "https://factory.talos.dev/image/376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba/v1.12.2/openstack-amd64.raw.xz"
}

# Fedora CoreOS and RHCOS: the digests are in the stream's metadata, which names only the newest release.
# Keep a copy of it, so that you choose when to upgrade.
variable "stream_json" {
  type = string
}

locals {
  coreos = provider::ironic::stream_image(var.stream_json, "x86_64", "openstack")
}

resource "ironic_image_cache" "coreos" {
  source_url          = local.coreos.source_url
  sha256              = local.coreos.sha256
  uncompressed_sha256 = local.coreos.uncompressed_sha256
}

# An image that you built
resource "ironic_image_cache" "own" {
  source_file = "${path.module}/build/os.qcow2"
}
