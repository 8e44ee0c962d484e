list "ironic_node_v1" "all" {
  provider = ironic
}
