# terraform apply -invoke=action.ironic_inspect.spare
action "ironic_inspect" "spare" {
  config {
    node_uuid = "spare-0"
  }
}
