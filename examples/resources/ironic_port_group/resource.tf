variable "node_uuid" {
  type = string
}

resource "ironic_port_group" "bond" {
  node_uuid  = var.node_uuid
  name       = "master-0-bond0"
  mode       = "802.3ad"
  properties = { miimon = "100" }
}

resource "ironic_port" "member" {
  for_each = toset(["52:54:00:ab:cd:02", "52:54:00:ab:cd:03"])

  node_uuid       = var.node_uuid
  address         = each.key
  port_group_uuid = ironic_port_group.bond.id
  pxe_enabled     = false
}
