variable "node_uuid" {
  type = string
}

# The same resource as ironic_port.
resource "ironic_port_v1" "boot" {
  node_uuid   = var.node_uuid
  address     = "52:54:00:ab:cd:01"
  pxe_enabled = true
}
