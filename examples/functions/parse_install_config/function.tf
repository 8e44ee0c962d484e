variable "install_config_file" {
  type    = string
  default = "install-config.yaml"
}

locals {
  config = provider::ironic::parse_install_config(file(var.install_config_file))
}

resource "ironic_node" "master" {
  for_each = local.config.masters

  name              = each.value.name
  bmc               = merge(each.value.bmc, { password = sensitive(local.config.bmc_passwords[each.key]) })
  ports             = each.value.ports
  boot_mode         = each.value.boot_mode
  root_device_hints = each.value.root_device_hints
  available         = true
}
