locals {
  bmc = provider::ironic::parse_bmc_address("redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1")
}

# redfish
output "driver" {
  value = local.bmc.driver
}

# { redfish_address = "https://192.0.2.10", redfish_system_id = "/redfish/v1/Systems/1" }
output "driver_info" {
  value = local.bmc.driver_info
}
