variable "bmc_password" {
  type      = string
  sensitive = true
}

resource "ironic_image_cache" "bios" {
  source_file = "BIOS_2.19.1.zip"
  layout      = "firmware" # Served as it is, at a URL that follows from its content.
}

resource "ironic_node" "master" {
  name = "master-0"
  bmc = {
    address  = "redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1"
    username = "admin"
    password = var.bmc_password
  }
  ports = [{ address = "52:54:00:ab:cd:00" }]

  firmware      = [{ component = "bios", url = ironic_image_cache.bios.image_url }]
  bios_settings = jsonencode([{ name = "LogicalProc", value = "Disabled" }])

  service_when_deployed = true
  available             = true
}
