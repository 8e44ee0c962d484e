# From an install-config to deployed masters. manifests.tf hands them to the cluster.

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
  # The file's text goes into no local of its own: Terraform would print that with an error.
  config        = provider::ironic::parse_install_config(file(var.install_config_file))
  bmc_passwords = sensitive(local.config.bmc_passwords)
}

resource "ironic_image_cache" "os" {
  source_url              = local.config.cluster_os_image
  cluster_provisioning_ip = coalesce(local.config.cluster_provisioning_ip, local.config.api_vips[0])

  lifecycle {
    precondition {
      condition     = coalesce(local.config.bootstrap_provisioning_ip, var.bootstrap_provisioning_ip) == var.bootstrap_provisioning_ip
      error_message = "Set the variable bootstrap_provisioning_ip to the install-config's."
    }
  }
}

data "ironic_control_plane_services" "this" {
  install_config      = local.config
  images              = provider::ironic::release_images(file(var.release_file))
  ca_pem              = file(var.root_ca_file)
  addresses           = var.addresses
  interface           = var.interface
  bootstrap_interface = var.bootstrap_interface
  dns_upstreams       = var.dns_upstreams
}

resource "ironic_node" "master" {
  for_each = local.config.masters

  name              = each.value.name
  bmc               = merge(each.value.bmc, { password = local.bmc_passwords[each.key] })
  ports             = each.value.ports
  boot_mode         = each.value.boot_mode
  root_device_hints = each.value.root_device_hints
  inspect           = true
  available         = true
}

resource "ironic_deployment" "master" {
  for_each = local.config.masters

  node_uuid = ironic_node.master[each.key].id
  instance_info = merge(
    ironic_image_cache.os.instance_info,
    each.value.boot_mode == "UEFISecureBoot" ? { capabilities = "secure_boot:true" } : {},
  )
  user_data = data.ironic_control_plane_services.this.masters[each.key].user_data

  # A new release or a fourth master changes the user data of all. That must not reimage them.
  on_change = "ignore"
}

output "masters" {
  value = { for name, host in ironic_deployment.master : name => host.provision_state }
}

output "bootstrap_ignition" {
  description = "keepalived and CoreDNS for the bootstrap host, to merge into its Ignition config."
  value       = data.ironic_control_plane_services.this.bootstrap.ignition
  sensitive   = true # Only for its length.
}
