variable "node_uuid" {
  type = string
}

resource "ironic_port" "storage" {
  node_uuid        = var.node_uuid
  address          = "52:54:00:ab:cd:02"
  pxe_enabled      = false
  physical_network = "storage"

  local_link_connection = {
    switch_id = "52:54:00:00:00:01"
    port_id   = "Ethernet1/7"
  }
}
