# One server. Terraform starts on no deployment of a role until all its nodes exist. So the node is only enrolled, and it
# is the deployment that first needs the BMC. That way a bad BMC holds up no other host.

terraform {
  required_version = ">= 1.11"
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

# The hooks find a host's Node by its name, and Kubernetes cannot rename one. So a host that a moved block had renamed
# would go down without a drain.
resource "terraform_data" "member" {
  input = { name = var.host.name, role = var.host.role }

  lifecycle {
    ignore_changes = [input]

    postcondition {
      condition     = self.input.name == var.host.name && self.input.role == var.host.role
      error_message = "A host keeps its name and its role, and this is the ${self.input.role} ${self.input.name}. Remove the moved block. Delete the host's row and apply, which erases it, and then add the new row."
    }
  }
}

resource "ironic_node" "this" {
  depends_on = [terraform_data.member]

  name = var.host.name
  bmc = {
    address                          = var.host.bmc
    username                         = var.host.bmc_username
    password_wo                      = var.bmc_password
    password_wo_version              = var.bmc_password_version
    disable_certificate_verification = var.node.disable_certificate_verification
  }
  ports             = [for mac in var.host.macs : { address = mac }]
  root_device_hints = var.host.root_device == "" ? null : { device_name = var.host.root_device }

  boot_mode        = var.node.boot_mode
  automated_clean  = var.node.automated_clean
  driver           = var.node.driver
  boot_interface   = var.node.boot_interface
  deploy_interface = var.node.deploy_interface

  firmware              = try(var.hardware.firmware, null)
  bios_settings         = try(var.hardware.bios_settings, null)
  clean                 = var.hardware == null ? null : true
  service_when_deployed = var.hardware == null ? null : true

  on_destroy = var.dead ? "unregister" : null
}

locals {
  nics = { for i, mac in var.host.macs : "nic${i}" => { mac = mac } }
  link = length(local.nics) > 1 ? "bond0" : "nic0"

  # The address is on the VLAN if there is one, else on the bond if there is one, else on the NIC.
  addressed = var.host.vlan == "" ? local.link : "vlan"
  addressing = { (local.addressed) = {
    addresses = [var.host.address]
    routes    = [for gateway in compact([var.host.gateway]) : { to = "default", via = gateway }]
  } }

  network_data = provider::ironic::network_data({
    interfaces = { for name, nic in local.nics : name => merge(nic, try(local.addressing[name], {})) }
    bonds = { for name in [local.link] : name => merge(
      { interfaces = keys(local.nics), mode = var.node.bond_mode }, try(local.addressing[name], {})
    ) if name == "bond0" }
    vlans = { for id in compact([var.host.vlan]) : "vlan" => merge({ link = local.link, id = tonumber(id) }, local.addressing.vlan) }
    dns   = var.dns_servers
  })
}

resource "ironic_deployment" "this" {
  node_uuid     = ironic_node.this.id
  instance_info = var.instance_info
  network_data  = local.network_data

  user_data_wo         = var.user_data
  user_data_wo_version = var.user_data_version

  ready      = var.ready
  rollout    = var.rollout
  protected  = var.protected
  on_destroy = var.dead ? "forget" : null
}

output "uuid" {
  value = ironic_node.this.id
}
