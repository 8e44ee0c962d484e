terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

# The token of "cache serve" comes from IRONIC_CACHE_TOKEN.
provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "os" {
  for_each = toset(values(var.masters)[*].image_url)

  source_url = each.key
}

resource "ironic_node" "master" {
  for_each = var.masters

  name = each.key
  bmc = {
    address  = each.value.bmc
    username = "admin"
    password = var.bmc_password

    disable_certificate_verification = each.value.bmc_self_signed
  }
  boot_mode         = "UEFI"
  root_device_hints = { min_size_gigabytes = 8 }
  inspect           = true
  available         = true
}

resource "ironic_deployment" "master" {
  for_each = var.masters

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.os[each.value.image_url].instance_info
  user_data     = coalesce(each.value.user_data, "#cloud-config\nhostname: ${each.key}\n")
  on_change     = each.value.on_change

  # These hosts serve nothing, so they may all go down together. Give real masters a ready check instead.
  rollout = { max_unavailable = "100%" }
}

data "ironic_inventory" "master" {
  for_each = var.masters

  uuid = ironic_node.master[each.key].id
}

data "ironic_introspection" "master" {
  for_each = var.masters

  uuid = ironic_node.master[each.key].id
}

output "inventory" {
  value = data.ironic_inventory.master
}

output "introspection" {
  value = data.ironic_introspection.master
}
