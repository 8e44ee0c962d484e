variable "node" {
  description = "Name or UUID of an inspected, available node."
  type        = string
}

variable "image_url" {
  type = string
}

data "ironic_inventory" "host" {
  uuid = var.node
}

# The smallest flash disk of at least 120 GiB.
locals {
  candidates = [for disk in data.ironic_inventory.host.disks : disk if disk.rotational == false && disk.size_gigabytes >= 120]
  root_disk  = [for disk in local.candidates : disk if disk.size_bytes == min(local.candidates[*].size_bytes...)][0]
}

resource "ironic_deployment" "host" {
  node_uuid = var.node

  instance_info = {
    image_source   = var.image_url
    image_checksum = "${var.image_url}.md5sum"
    root_device    = jsonencode({ serial = local.root_disk.serial_number })
  }

  # Choose once. Without this, a new inventory, or one that a plan cannot read yet, would reimage the host.
  lifecycle {
    ignore_changes = [instance_info["root_device"]]
  }
}
