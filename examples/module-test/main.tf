# A module that deploys one host. tests/ tries it on the fake Ironic.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

resource "ironic_node" "host" {
  name = var.name
  bmc = {
    address  = var.bmc_address
    username = "admin"
    password = var.bmc_password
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

output "node_uuid" {
  value = ironic_node.host.id
}
