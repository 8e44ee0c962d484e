resource "ironic_node" "n" {
  name        = "a-c-keep"
  driver      = "fake-hardware"
  properties  = { cpu_arch = "x86_64", local_gb = "50", root_device = { name = "/dev/sda" } }
  driver_info = { ipmi_address = "127.0.0.1", ipmi_username = "admin", ipmi_password = "dummy-bmc-password" }
  available   = false
  manage      = false
  inspect     = false
  lifecycle {
    ignore_changes = [driver_info]
  }
  resource_class = "a-c-keep"
}

resource "ironic_port" "p" {
  node_uuid   = ironic_node.n.id
  address     = "52:8a:8c:26:46:00"
  pxe_enabled = true
}

resource "ironic_allocation" "a" {
  name            = "a-c-keep-alloc"
  resource_class  = "a-c-keep"
  candidate_nodes = [ironic_node.n.id]
}

resource "ironic_deployment" "d" {
  node_uuid     = ironic_allocation.a.node_uuid
  instance_info = { image_source = "http://127.0.0.1:16501/NEW.qcow2", image_checksum = "26c53f3beca4e0b02e09d335257826fd" }
  user_data     = "#cloud-config\nhostname: keep\n"
  metadata      = { hostname = "keep" }
}
