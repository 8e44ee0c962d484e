variable "node_uuid" {
  description = "An available node, such as the id of an ironic_node."
  type        = string
}

resource "ironic_deployment" "web" {
  node_uuid = var.node_uuid

  # The instance_info of an ironic_image_cache fits here too.
  instance_info = {
    image_source   = "http://172.22.0.2:80/images/debian-12.qcow2"
    image_checksum = "http://172.22.0.2:80/images/debian-12.qcow2.sha256sum"
  }

  # These make the config drive. A change to them writes the host's root disk anew.
  metadata  = { hostname = "web-0" }
  user_data = <<-EOT
    #cloud-config
    packages: [nginx]
  EOT
}
