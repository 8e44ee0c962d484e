# These go with the sample install-config.
openshift_version = "4.19"
addresses = {
  master-1 = ["192.0.2.21"]
  master-2 = ["192.0.2.22"]
}
