# terraform query -generate-config-out=fleet.tf
list "ironic_deployment" "running" {
  provider = ironic
  limit    = 1000

  config {
    provision_state = "active"
  }
}
