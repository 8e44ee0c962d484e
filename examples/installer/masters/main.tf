terraform {
  required_providers {
    ironic = { source = "openshift/local/ironic" }
  }
}

variable "hosts" {
  description = "The masters, in order."
  type = list(object({
    settings      = map(string)
    properties    = map(string)
    root_device   = map(string)
    driver_info   = map(string)
    instance_info = map(string)
    deploy_steps  = string
  }))
}

variable "ignition" {
  description = "The Ignition config that each master boots with."
  type        = string
}

locals {
  settings = var.hosts[*].settings
}

resource "ironic_node_v1" "master" {
  count = length(var.hosts)

  name           = local.settings[count.index].name
  resource_class = "baremetal"
  ports          = [{ address = local.settings[count.index].port_address, pxe_enabled = "true" }]
  properties     = var.hosts[count.index].properties
  root_device    = var.hosts[count.index].root_device

  driver               = local.settings[count.index].driver
  driver_info          = var.hosts[count.index].driver_info
  boot_interface       = local.settings[count.index].boot_interface
  deploy_interface     = local.settings[count.index].deploy_interface
  management_interface = local.settings[count.index].management_interface
  power_interface      = local.settings[count.index].power_interface
  raid_interface       = local.settings[count.index].raid_interface
  vendor_interface     = local.settings[count.index].vendor_interface

  raid_config   = local.settings[count.index].raid_config
  bios_settings = local.settings[count.index].bios_settings

  clean     = true
  inspect   = true
  available = true
}

resource "ironic_deployment" "master" {
  count = length(var.hosts)

  node_uuid     = ironic_node_v1.master[count.index].id
  instance_info = var.hosts[count.index].instance_info
  deploy_steps  = var.hosts[count.index].deploy_steps
  user_data     = var.ignition
}

data "ironic_introspection" "master" {
  count = length(var.hosts)

  uuid = ironic_node_v1.master[count.index].id
}

output "interfaces" {
  description = "What inspection found of each master's network interfaces."
  value       = data.ironic_introspection.master[*].interfaces
}
