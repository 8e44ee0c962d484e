variable "bmc_password" {
  type      = string
  sensitive = true
}

resource "ironic_node" "master" {
  name = "master-0"
  bmc = {
    address  = "idrac-virtualmedia://192.0.2.10/redfish/v1/Systems/System.Embedded.1"
    username = "admin"
    password = var.bmc_password
  }
  ports = [{ address = "52:54:00:ab:cd:00" }]

  raid_config = jsonencode({
    hardwareRAIDVolumes = [
      { name = "root", level = "1", sizeGibibytes = 200, rotational = false, numberOfPhysicalDisks = 2 },
      { name = "data", level = "5", sizeGibibytes = 3000, rotational = true },
    ]
  })
  root_device = { size = "<= 200" } # In GiB, so the smaller volume.

  clean     = true
  inspect   = true
  available = true
}
