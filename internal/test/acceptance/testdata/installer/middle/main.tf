provider "ironic" {
  url                = var.ironic_uri
  inspector          = var.inspector_uri
  microversion       = "1.56"
  timeout            = 3600
  auth_strategy      = "http_basic"
  ironic_username    = var.ironic_username
  ironic_password    = var.ironic_password
  inspector_username = var.ironic_username
  inspector_password = var.ironic_password
}

resource "ironic_node_v1" "master" {
  count = var.master_count

  name           = var.hosts[count.index]["name"]
  resource_class = "baremetal"
  ports          = [{ address = var.hosts[count.index]["port_address"], pxe_enabled = "true" }]
  properties     = var.properties[count.index]
  root_device    = var.root_devices[count.index]
  driver         = var.hosts[count.index]["driver"]
  driver_info    = var.driver_infos[count.index]

  boot_interface       = var.hosts[count.index]["boot_interface"]
  management_interface = var.hosts[count.index]["management_interface"]
  power_interface      = var.hosts[count.index]["power_interface"]
  raid_interface       = var.hosts[count.index]["raid_interface"]
  vendor_interface     = var.hosts[count.index]["vendor_interface"]

  clean     = true
  inspect   = true
  available = true
}

resource "ironic_allocation_v1" "master" {
  count = var.master_count

  name            = "for-${var.hosts[count.index]["name"]}"
  resource_class  = "baremetal"
  candidate_nodes = ironic_node_v1.master.*.id
}

resource "ironic_deployment" "master" {
  count = var.master_count

  node_uuid     = element(ironic_allocation_v1.master.*.node_uuid, count.index)
  instance_info = var.instance_infos[count.index]

  user_data_url         = var.ignition_url
  user_data_url_ca_cert = var.ignition_url_ca_cert
  user_data_url_headers = { Accept = "application/vnd.coreos.ignition+json;version=3.2.0" }
}

data "ironic_introspection" "master" {
  count = var.master_count

  uuid = element(ironic_node_v1.master.*.id, count.index)
}

output "control_plane_interfaces" {
  value = data.ironic_introspection.master.*.interfaces
}
