variable "bmc_password" {
  type      = string
  sensitive = true
}

resource "ironic_node" "master" {
  name = "master-0"

  # The address chooses the driver, its interfaces and driver_info.
  bmc = {
    address  = "redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1"
    username = "admin"

    # Stays out of the state (Terraform 1.11 or later). Raise the version to send a new password.
    password_wo         = var.bmc_password
    password_wo_version = 1
  }

  ports             = [{ address = "52:54:00:ab:cd:01" }]
  boot_mode         = "UEFI"
  root_device_hints = { min_size_gigabytes = 120, rotational = false }

  inspect   = true
  available = true
}
