# terraform apply -invoke=action.ironic_power.reboot
action "ironic_power" "reboot" {
  config {
    node_uuid = "master-0"
    target    = "soft rebooting"
    timeout   = 300
  }
}
