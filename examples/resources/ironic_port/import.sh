# By MAC address or UUID.
terraform import ironic_port.storage 52:54:00:ab:cd:02
