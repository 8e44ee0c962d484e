# From CoreOS stream metadata to deployed masters. The bootstrap host runs Ironic and
# "cache serve", whose token goes into IRONIC_CACHE_TOKEN.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  bootstrap_provisioning_ip = var.bootstrap_provisioning_ip
  bootstrap_http_port       = var.bootstrap_http_port
  url                       = var.ironic_url
}

locals {
  stream     = file(var.stream_file)
  vm_image   = provider::ironic::stream_image(local.stream, var.architecture, "qemu")
  host_image = provider::ironic::stream_image(local.stream, var.architecture, "openstack")
}

# The bootstrap VM boots from a file on this machine.
resource "ironic_image_cache" "bootstrap_vm" {
  source_url          = local.vm_image.source_url
  sha256              = local.vm_image.sha256
  uncompressed_sha256 = local.vm_image.uncompressed_sha256
  fill                = "directory"
  directory           = var.vm_image_directory
}

# The hosts get theirs from the bootstrap host. If this configuration also makes the
# VM, the fill waits for its server to come up.
resource "ironic_image_cache" "hosts" {
  source_url          = local.host_image.source_url
  sha256              = local.host_image.sha256
  uncompressed_sha256 = local.host_image.uncompressed_sha256
}

resource "ironic_node" "master" {
  for_each = var.masters

  name = each.key
  bmc = {
    address  = each.value.bmc
    username = var.bmc_username
    password = var.bmc_password
  }
  ports     = [{ address = each.value.mac }]
  available = true
}

# Metadata of another release names another image, and so plans to rebuild the masters.
resource "ironic_deployment" "master" {
  for_each = var.masters

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.hosts.instance_info
  user_data     = var.ignition

  # The masters are rebuilt one at a time. Without this check, a plan that rebuilds several of them fails.
  ready = each.value.ip == null ? null : { tcp = "${each.value.ip}:22" }
}

output "bootstrap_vm_disk" {
  description = "The unpacked image, for use as the backing file of the VM's disk."
  value       = abspath("${var.vm_image_directory}${regex("/images/.*", ironic_image_cache.bootstrap_vm.image_url)}")
}

output "masters" {
  value = { for name, host in ironic_deployment.master : name => host.provision_state }
}
