data "ironic_bios_settings" "master" {
  node_uuid = "master-0"
}

output "processor_settings" {
  value = { for name, value in data.ironic_bios_settings.master.settings : name => value if startswith(name, "Proc") }
}
