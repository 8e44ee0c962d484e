variables {
  # Spelt out, and not on Ironic's own port, so that no IRONIC_ENDPOINT and no local Ironic
  # can turn this test on real hosts.
  ironic_url = "http://127.0.0.1:16385"

  name         = "web-0"
  bmc_address  = "redfish-virtualmedia://127.0.0.1/redfish/v1/Systems/1"
  bmc_password = "first"
  mac          = "52:54:00:ab:cd:01"
  agent_url    = "http://127.0.0.1/images/ironic-python-agent"
  image_url    = "http://127.0.0.1/images/os.qcow2"
}

run "deploys_the_host" {
  assert {
    condition     = ironic_deployment.host.provision_state == "active"
    error_message = "The host is not deployed."
  }
}

# Under allow_wipe = false, a plan that would clean, reimage or undeploy a host fails.
run "new_password_touches_no_disk" {
  command = plan

  variables {
    allow_wipe   = false
    bmc_password = "second"
  }
}
