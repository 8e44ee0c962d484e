terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

variable "bmc_password" {
  type      = string
  sensitive = true
}

variable "ssh_public_key" {
  type = string
}

locals {
  hosts = {
    web-0 = { ip = "192.0.2.10", macs = ["52:54:00:ab:cd:00", "52:54:00:ab:cd:01"], bmc = "redfish://198.51.100.10/redfish/v1/Systems/1" }
  }
}

resource "ironic_image_cache" "os" {
  source_url = "https://mirror.example.com/debian-13-generic-amd64.qcow2"
}

resource "ironic_node" "web" {
  for_each = local.hosts

  name  = each.key
  bmc   = { address = each.value.bmc, username = "admin", password = var.bmc_password }
  ports = [{ address = each.value.macs[0] }]
}

resource "ironic_deployment" "web" {
  for_each = local.hosts

  node_uuid     = ironic_node.web[each.key].id
  instance_info = ironic_image_cache.os.instance_info

  user_data = "#cloud-config\n${yamlencode({
    hostname            = each.key
    ssh_authorized_keys = [var.ssh_public_key]
  })}"

  network_data = provider::ironic::network_data({
    interfaces = { nic0 = { mac = each.value.macs[0] }, nic1 = { mac = each.value.macs[1] } }
    bonds      = { bond0 = { interfaces = ["nic0", "nic1"] } }
    vlans = {
      servers = { link = "bond0", id = 10, addresses = ["${each.value.ip}/24"], routes = [{ to = "default", via = "192.0.2.1" }] }
    }
    dns = ["192.0.2.53"]
  })

  ready = { tcp = "${each.value.ip}:22" }
}

output "inventory" {
  value = yamlencode({
    web = { hosts = { for name, deployment in ironic_deployment.web : deployment.node_name => { ansible_host = local.hosts[name].ip, ansible_user = "debian" } } }
  })
}
