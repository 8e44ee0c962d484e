# Stage 2, after "openshift-install create ignition-configs": apply wipes and deploys the
# masters, and destroy hands them to the cluster. Neither touches a worker.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  bootstrap_provisioning_ip = var.bootstrap_provisioning_ip
  bootstrap_http_port       = var.bootstrap_http_port
  url                       = var.ironic_url
}

locals {
  # The file's text goes into no local of its own: Terraform would print that with an error.
  config        = provider::ironic::parse_install_config(file(var.install_config_file))
  bmc_passwords = sensitive(local.config.bmc_passwords)
  hosts         = merge(local.config.masters, local.config.arbiters)

  image       = provider::ironic::stream_image(file(var.stream_file), var.architecture, "openstack")
  ca_url      = jsondecode(file("${var.installer_directory}/master.ign")).ignition.security.tls.certificateAuthorities[0].source
  ca_pem      = base64decode(split(";base64,", local.ca_url)[1])
  handed_over = "${var.installer_directory}/handed-over"
}

resource "ironic_image_cache" "os" {
  source_url          = local.image.source_url
  sha256              = local.image.sha256
  uncompressed_sha256 = local.image.uncompressed_sha256
}

resource "ironic_node" "master" {
  for_each = local.hosts

  name              = each.value.name
  bmc               = merge(each.value.bmc, { password = local.bmc_passwords[each.key] })
  ports             = each.value.ports
  boot_mode         = each.value.boot_mode
  root_device_hints = each.value.root_device_hints
  inspect           = true
  available         = true
  on_destroy        = "unregister"

  lifecycle {
    precondition {
      condition     = !fileexists(local.handed_over)
      error_message = "The cluster has these hosts now, and an apply would wipe them. If you want that, delete ${local.handed_over}."
    }
  }
}

resource "ironic_deployment" "master" {
  for_each = local.hosts

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = provider::ironic::pointer_ignition(local.config.api_vips[0], each.value.role, local.ca_pem, each.value)

  # The cluster upgrades its own hosts, so nothing here may write their disks again.
  on_change  = "ignore"
  on_destroy = "forget"
}

# Destroyed first. It leaves the file that stops another apply.
resource "terraform_data" "hand_over" {
  input      = local.handed_over
  depends_on = [ironic_deployment.master]

  provisioner "local-exec" {
    when        = destroy
    command     = "touch -- \"$FILE\""
    environment = { FILE = self.input }
  }
}

output "masters" {
  value = { for name, host in ironic_deployment.master : name => host.provision_state }
}
