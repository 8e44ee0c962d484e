# By name or UUID.
terraform import ironic_allocation.database database
