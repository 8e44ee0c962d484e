data "ironic_firmware" "master" {
  node_uuid = "master-0"
}

output "versions" {
  value = { for name, component in data.ironic_firmware.master.components : name => component.current_version }
}
