# Three masters on the provider's own fake Ironic. "make demo" runs this.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

variable "ironic_url" {
  type = string
}

variable "mirror_url" {
  type = string
}

variable "image" {
  type    = string
  default = "rhcos-1.qcow2.gz"
}

variable "image_port" {
  type = number
}

provider "ironic" {
  bootstrap_provisioning_ip = "127.0.0.1"

  # The demo's servers take free ports. A real bootstrap host needs neither line.
  bootstrap_http_port = var.image_port
  url                 = var.ironic_url
}

locals {
  masters = {
    master-0 = { mac = "52:54:00:ab:cd:00", bmc = "redfish-virtualmedia://127.0.0.1/redfish/v1/Systems/0" }
    master-1 = { mac = "52:54:00:ab:cd:01", bmc = "redfish-virtualmedia://127.0.0.1/redfish/v1/Systems/1" }
    master-2 = { mac = "52:54:00:ab:cd:02", bmc = "redfish-virtualmedia://127.0.0.1/redfish/v1/Systems/2" }
  }
}

# "cache serve" fetches and unpacks the image. Its token is in IRONIC_CACHE_TOKEN.
resource "ironic_image_cache" "os" {
  source_url = "${var.mirror_url}/${var.image}"
}

resource "ironic_node" "master" {
  for_each = local.masters

  name = each.key
  bmc = {
    address  = each.value.bmc
    username = "admin"
    password = "demo"
  }
  ports             = [{ address = each.value.mac }]
  root_device_hints = { min_size_gigabytes = 120, rotational = false }
  inspect           = true
  available         = true
}

resource "ironic_deployment" "master" {
  for_each = local.masters

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = jsonencode({ ignition = { version = "3.2.0" } })

  # Nothing boots here, so the mirror stands in for each master's own service.
  ready = { url = "${var.mirror_url}/${each.key}" }
}

output "masters" {
  value = join("", [
    for name, host in ironic_deployment.master :
    "${name}  ${host.provision_state}  ${host.instance_info.image_source}\n"
  ])
}
