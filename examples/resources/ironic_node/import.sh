# By name or UUID. Ironic masks secrets, so driver_info is not imported.
terraform import ironic_node.master master-0
