data "ironic_nodes" "spare_gpu" {
  provision_state = "available"
  resource_class  = "baremetal"
  traits          = ["CUSTOM_GPU"]
  maintenance     = false
}

output "spare_gpu_hosts" {
  value = data.ironic_nodes.spare_gpu.nodes[*].name
}
