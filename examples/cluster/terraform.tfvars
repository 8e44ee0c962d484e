# What an install-config does not say. These go with the sample beside this file.
addresses = {
  master-0 = ["192.0.2.20"]
  master-1 = ["192.0.2.21"]
  master-2 = ["192.0.2.22"]
}
dns_upstreams       = ["192.0.2.1"]
bootstrap_interface = "ens3"
