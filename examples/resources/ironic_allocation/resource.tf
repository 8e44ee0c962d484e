# Any available node of this class that has the trait.
resource "ironic_allocation" "database" {
  name           = "database"
  resource_class = "baremetal"
  traits         = ["CUSTOM_NVME"]
}

resource "ironic_deployment" "database" {
  node_uuid = ironic_allocation.database.node_uuid

  instance_info = {
    image_source   = "http://192.0.2.1/images/os.qcow2"
    image_checksum = "http://192.0.2.1/images/os.qcow2.sha256sum"
  }
}
