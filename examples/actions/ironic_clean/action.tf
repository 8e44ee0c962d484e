# terraform apply -invoke=action.ironic_clean.erase
action "ironic_clean" "erase" {
  config {
    node_uuid = "master-2"
    steps     = [{ interface = "deploy", step = "erase_devices" }]
    timeout   = 86400 # Overwriting a large disk takes hours.
  }
}
