data "ironic_node" "master" {
  name = "master-0"
}

output "master_state" {
  value = data.ironic_node.master.provision_state
}
