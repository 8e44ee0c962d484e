provider "ironic" {
  # Spelt out, and not on Ironic's own port, so that no IRONIC_ENDPOINT and no local Ironic
  # can turn this test on real hosts.
  url = "http://127.0.0.1:16385"

  # Nodes get the agent's URLs from this address. The fake boots nothing, so nothing serves them.
  bootstrap_provisioning_ip = "127.0.0.1"
  wait_for_images           = false
}

# Under this one, a plan that would clean, reimage or undeploy a host fails.
provider "ironic" {
  alias                     = "locked"
  url                       = "http://127.0.0.1:16385"
  bootstrap_provisioning_ip = "127.0.0.1"
  allow_wipe                = false
}

variables {
  name         = "web-0"
  bmc_address  = "redfish-virtualmedia://127.0.0.1/redfish/v1/Systems/1"
  bmc_password = "first"
  mac          = "52:54:00:ab:cd:01"
  image_url    = "http://127.0.0.1/images/os.qcow2"
}

run "deploys_the_host" {
  assert {
    condition     = ironic_deployment.host.provision_state == "active"
    error_message = "The host is not deployed."
  }
}

run "new_password_touches_no_disk" {
  command   = plan
  providers = { ironic = ironic.locked }

  variables {
    bmc_password = "second"
  }
}
