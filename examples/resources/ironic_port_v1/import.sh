# By MAC address or UUID.
terraform import ironic_port_v1.boot 52:54:00:ab:cd:01
