provider "ironic" {
  url          = var.ironic_uri
  inspector    = var.inspector_uri
  microversion = "1.52"
  timeout      = 900
}

resource "ironic_node_v1" "master" {
  name        = var.hosts[0]["name"]
  driver      = var.hosts[0]["driver"]
  driver_info = var.driver_infos[0]
  properties  = { local_gb = "50", cpu_arch = "x86_64" }
  ports       = [{ "address" = var.hosts[0]["port_address"], "pxe_enabled" = "true" }]

  # Ironic allocates only nodes that have the class and the traits that are asked for.
  resource_class = "baremetal"
  traits         = ["CUSTOM_MASTER"]

  manage    = true
  clean     = true
  inspect   = true
  available = true
}

resource "ironic_node_v1" "spare" {
  name        = var.hosts[1]["name"]
  driver      = var.hosts[1]["driver"]
  driver_info = var.driver_infos[1]
  manage      = true
}

resource "ironic_port_v1" "spare" {
  node_uuid   = ironic_node_v1.spare.id
  address     = var.hosts[1]["port_address"]
  pxe_enabled = true
}

resource "ironic_allocation_v1" "master" {
  name            = "for-${var.hosts[0]["name"]}"
  resource_class  = "baremetal"
  candidate_nodes = ["${ironic_node_v1.master.id}"]
  traits          = ["CUSTOM_MASTER"]
}

resource "ironic_deployment" "master" {
  node_uuid     = ironic_allocation_v1.master.node_uuid
  instance_info = merge(var.instance_infos[0], { capabilities = "boot_option:local,secure_boot:true" })
  user_data     = var.ignition_master
  metadata      = { hostname = "first" }
  network_data  = { comment = "flat" }
}

data "ironic_introspection" "master" {
  uuid = ironic_node_v1.master.id
}

output "hardware" {
  value = join(" ", [
    data.ironic_introspection.master.cpu_count,
    data.ironic_introspection.master.cpu_arch,
    data.ironic_introspection.master.memory_mb,
    data.ironic_introspection.master.interfaces[0].ip,
  ])
}
