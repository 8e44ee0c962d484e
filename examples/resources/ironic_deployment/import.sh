# By the name or UUID of a deployed node. An import never reimages the host.
terraform import ironic_deployment.web master-0
