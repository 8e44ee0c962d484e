terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  # Ironic's URL and every boot URL follow from this.
  bootstrap_provisioning_ip = "172.22.0.2"
}

variable "masters" {
  description = "By host name. A bmc looks like redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1."
  type        = map(object({ bmc = string, mac = string, ip = string }))
}

variable "bmc_password" {
  type      = string
  sensitive = true
}

variable "ignition_file" {
  type = string
}

resource "ironic_image_cache" "os" {
  source_url = "https://mirror.example.com/rhcos-49.84-openstack.x86_64.qcow2.gz"
}

resource "ironic_node" "master" {
  for_each = var.masters

  name = each.key
  bmc = {
    address  = each.value.bmc
    username = "admin"
    password = var.bmc_password
  }
  ports             = [{ address = each.value.mac }]
  root_device_hints = { min_size_gigabytes = 120, rotational = false }
  inspect           = true
  available         = true
}

resource "ironic_deployment" "master" {
  for_each = var.masters

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = file(var.ignition_file)
  ready         = { tcp = "${each.value.ip}:6443" }
}
