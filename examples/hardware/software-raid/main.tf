variable "bmc_password" {
  type      = string
  sensitive = true
}

resource "ironic_node" "master" {
  name = "master-0"
  bmc = {
    address  = "redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1"
    username = "admin"
    password = var.bmc_password
  }
  ports = [{ address = "52:54:00:ab:cd:00" }]

  raid_config = jsonencode({
    softwareRAIDVolumes = [{
      level         = "1"
      physicalDisks = [{ deviceName = "/dev/sda" }, { deviceName = "/dev/sdb" }]
    }]
  })
  # The array's number can change when the agent boots again, so the hint leaves it out.
  # The size, in GiB, passes over the small array that a deploy adds for the UEFI partition.
  root_device = { name = "<in> /dev/md", size = ">= 4" }

  clean     = true
  available = true
}
