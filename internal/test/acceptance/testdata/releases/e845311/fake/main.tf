# What Debian 12's Ironic cannot store: it has no Neutron, and is too old for firmware, servicing and runbooks.
provider "ironic" {
  url                       = var.url
  bootstrap_provisioning_ip = "127.0.0.1"
  bootstrap_http_port       = 1
  wait_for_images           = false
}

variable "url" { type = string }
variable "health" { type = string }

resource "ironic_node" "host" {
  name                  = "release-e845311-host"
  driver                = "fake-hardware"
  network_interface     = "neutron"
  bios_interface        = "redfish"
  firmware_interface    = "redfish"
  raid_interface        = "redfish"
  ports                 = [{ address = "52:54:e8:45:01:01" }]
  clean                 = true
  raid_config           = jsonencode({ hardwareRAIDVolumes = [{ level = "1" }] })
  bios_settings         = jsonencode([{ name = "Turbo", value = "On" }])
  firmware              = [{ component = "bios", url = "http://127.0.0.1:18474/bios-2.5.bin" }]
  service_when_deployed = true
  available             = true
}

resource "ironic_deployment" "host" {
  node_uuid = ironic_node.host.id
  instance_info = {
    image_source   = "http://127.0.0.1:1/host.qcow2"
    image_checksum = "26c53f3beca4e0b02e09d335257826fd"
  }
  vifs    = ["0b1e4c0e-0000-4000-8000-000000000001"]
  ready   = { tcp = var.health }
  rollout = { group = "release-e845311" }
}

resource "ironic_runbook" "reset" {
  name  = "CUSTOM_RELEASE_E845311"
  steps = [{ interface = "bios", step = "factory_reset" }]
}
