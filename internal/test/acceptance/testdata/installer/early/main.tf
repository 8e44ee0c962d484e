provider "ironic" {
  url          = var.ironic_uri
  microversion = "1.52"
  timeout      = 1500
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
  user_data     = var.ignition_master
}
