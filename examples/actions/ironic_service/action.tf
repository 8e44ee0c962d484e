# terraform apply -invoke=action.ironic_service.tag
action "ironic_service" "tag" {
  config {
    node_uuid = "master-0"
    steps     = [{ interface = "bios", step = "apply_configuration", args = { settings = [{ name = "AssetTag", value = "rack-7" }] } }]
  }
}

# The node needs the trait of the same name.
action "ironic_service" "no_smt" {
  config {
    node_uuid = "master-0"
    runbook   = "CUSTOM_NO_SMT"
  }
}
