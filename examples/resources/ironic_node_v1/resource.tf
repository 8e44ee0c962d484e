variable "bmc_password" {
  type      = string
  sensitive = true
}

# The same resource as ironic_node, here with the driver's settings spelled out.
resource "ironic_node_v1" "master" {
  name   = "master-0"
  driver = "ipmi"

  driver_info = {
    ipmi_address   = "192.0.2.10"
    ipmi_username  = "admin"
    ipmi_password  = var.bmc_password
    deploy_kernel  = "http://172.22.0.2:80/images/ironic-python-agent.kernel"
    deploy_ramdisk = "http://172.22.0.2:80/images/ironic-python-agent.initramfs"
  }

  ports       = [{ address = "52:54:00:ab:cd:01", pxe_enabled = true }]
  properties  = { cpu_arch = "x86_64", local_gb = "50" }
  root_device = { name = "/dev/sda" }

  inspect   = true
  available = true
}
