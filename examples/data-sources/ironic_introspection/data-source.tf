data "ironic_introspection" "master" {
  uuid = "master-0" # Or the id of an ironic_node with inspect = true.
}

output "master_addresses" {
  value = compact(data.ironic_introspection.master.interfaces[*].ip)
}
