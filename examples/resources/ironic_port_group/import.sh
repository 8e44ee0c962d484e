# By name or UUID.
terraform import ironic_port_group.bond master-0-bond0
