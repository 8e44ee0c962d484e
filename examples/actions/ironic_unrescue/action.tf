# terraform apply -invoke=action.ironic_unrescue.master
action "ironic_unrescue" "master" {
  config {
    node_uuid = "master-0"
  }
}
