# terraform apply -invoke=action.ironic_service.burn_in
action "ironic_service" "burn_in" {
  config {
    node_uuid = "master-0"
    steps     = [{ interface = "deploy", step = "burnin_memory" }]
  }
}

# The node needs the trait of the same name.
action "ironic_service" "reset_bios" {
  config {
    node_uuid = "master-0"
    runbook   = "CUSTOM_RESET_BIOS"
  }
}
