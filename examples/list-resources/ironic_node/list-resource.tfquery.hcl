# terraform query -generate-config-out=fleet.tf
list "ironic_node" "masters" {
  provider = ironic
  limit    = 1000

  config {
    resource_class = "baremetal"
    traits         = ["CUSTOM_MASTER"]
  }
}
