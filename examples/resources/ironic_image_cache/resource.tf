# Waits until the bootstrap host's own downloader serves the image and its checksum.
resource "ironic_image_cache" "os" {
  source_url = "https://mirror.example.com/rhcos-49.84-openstack.x86_64.qcow2.gz"
  fill       = "external"

  # Defaults to the provider's.
  bootstrap_provisioning_ip = "172.22.0.2"

  # Where workers find the image once the bootstrap host is gone.
  cluster_provisioning_ip = "172.22.0.3"
}

# Has "cache serve" on the bootstrap host fetch the image. That is the default if the provider has a cache_token.
resource "ironic_image_cache" "fetched" {
  source_url = "https://mirror.example.com/fedora-coreos-openstack.x86_64.qcow2.xz"
}

# Downloads and unpacks the image into a web root on this machine.
resource "ironic_image_cache" "local" {
  source_url     = "https://mirror.example.com/debian-12.raw.zst"
  fill           = "directory"
  directory      = "/srv/ironic"
  max_size_bytes = 20 * 1024 * 1024 * 1024
}

output "instance_info_for_masters" {
  value = ironic_image_cache.os.instance_info
}

output "image_for_workers" {
  value = ironic_image_cache.os.cluster_image_url
}
