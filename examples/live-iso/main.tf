# Boots a host from a live ISO, through its BMC's virtual CD. Nothing is installed.
# "make test-metal" applies this to a virtual server.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

variable "iso_url" {
  type = string
}

variable "host" {
  description = "bmc is an address such as redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1."
  type        = object({ name = string, bmc = string, mac = string })
}

variable "bmc_password" {
  type      = string
  sensitive = true
}

provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "live" {
  source_url = var.iso_url
}

resource "ironic_node" "host" {
  name             = var.host.name
  bmc              = { address = var.host.bmc, username = "admin", password = var.bmc_password }
  ports            = [{ address = var.host.mac }]
  boot_mode        = "UEFI"
  deploy_interface = "ramdisk"
  available        = true

  # Without this, Ironic cleans the disks before and after, as for any deployment.
  automated_clean = false
}

resource "ironic_deployment" "host" {
  node_uuid     = ironic_node.host.id
  instance_info = { boot_iso = ironic_image_cache.live.image_url }
}
