# Waits until the bootstrap host serves the image and its checksum.
resource "ironic_image_cache" "os" {
  source_url = "https://mirror.example.com/rhcos-49.84-openstack.x86_64.qcow2.gz"

  # Defaults to the provider's.
  bootstrap_provisioning_ip = "172.22.0.2"

  # Where workers find the image once the bootstrap host is gone.
  cluster_provisioning_ip = "172.22.0.3"
}

output "instance_info_for_masters" {
  value = ironic_image_cache.os.instance_info
}

output "image_for_workers" {
  value = ironic_image_cache.os.cluster_image_url
}
