resource "ironic_node_v1" "n" {
  name           = "a-l-keep"
  driver         = "fake-hardware"
  properties     = { cpu_arch = "x86_64", local_gb = "50" }
  driver_info    = { ipmi_address = "127.0.0.1", ipmi_username = "admin", ipmi_password = "dummy-bmc-password" }
  inspect        = true
  available      = true
  resource_class = "a-l-keep"
  root_device    = { name = "/dev/sda" }
  extra          = { rack = "r1" }
  ports = [
    { address = "52:7b:da:94:93:00", pxe_enabled = "true" },
    { address = "52:7b:da:94:93:01", pxe_enabled = "false" },
  ]
}

resource "ironic_allocation_v1" "a" {
  name            = "a-l-keep-alloc"
  resource_class  = "a-l-keep"
  candidate_nodes = [ironic_node_v1.n.id]
}

resource "ironic_deployment" "d" {
  node_uuid     = ironic_allocation_v1.a.node_uuid
  instance_info = { image_source = "http://127.0.0.1:16501/NEW.qcow2", image_checksum = "26c53f3beca4e0b02e09d335257826fd" }
  user_data     = "#cloud-config\nhostname: keep\n"
  metadata      = { hostname = "keep" }
}
