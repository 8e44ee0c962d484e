terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "os" {
  source_url          = "https://mirror.example.com/9.6/rhcos-openstack.x86_64.qcow2.gz"
  source_checksum_url = "https://mirror.example.com/9.6/sha256sum.txt"
}

resource "ironic_node" "master" {
  for_each = var.masters

  name = each.key
  bmc = {
    address  = each.value.bmc # redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1
    username = "admin"
    password = var.bmc_password
  }
  root_device_hints = { min_size_gigabytes = 120, rotational = false }
  inspect           = true
  available         = true
}

resource "ironic_deployment" "master" {
  for_each = var.masters

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = file("master.ign")

  # A new image goes to one master at a time, and each must pass this check before the next.
  ready = { tcp = "${each.value.ip}:6443" }
}
