data "ironic_node_history" "master" {
  node_uuid = "master-0"
}

output "failures" {
  value = [for event in data.ironic_node_history.master.events : "${event.created_at} ${event.event}" if event.severity == "ERROR"]
}
