# A module that deploys one host. tests/ tries it on the fake Ironic.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  url        = var.ironic_url
  allow_wipe = var.allow_wipe
}

resource "ironic_node" "host" {
  name = var.name
  bmc = {
    address  = var.bmc_address
    username = "admin"
    password = var.bmc_password
  }
  driver_info = {
    deploy_kernel  = "${var.agent_url}.kernel"
    deploy_ramdisk = "${var.agent_url}.initramfs"
  }
  ports     = [{ address = var.mac }]
  inspect   = true
  available = true
}

resource "ironic_deployment" "host" {
  node_uuid = ironic_node.host.id
  instance_info = {
    image_source   = var.image_url
    image_checksum = "${var.image_url}.sha256sum"
  }
  user_data = "#cloud-config\n${yamlencode({ hostname = var.name })}"
}
