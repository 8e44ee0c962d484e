variable "master_uuids" {
  type = list(string)
}

# The same resource as ironic_allocation. A longer list adds an allocation,
# and the others keep their nodes.
resource "ironic_allocation_v1" "master" {
  count = length(var.master_uuids)

  name            = "master-${count.index}"
  resource_class  = "baremetal"
  candidate_nodes = var.master_uuids
}
