# Every kind of resource that stores something. No host boots, so nothing is served on port 1.
provider "ironic" {
  url                       = var.url
  bootstrap_provisioning_ip = "127.0.0.1"
  bootstrap_http_port       = 1
  wait_for_images           = false
}

variable "url" { type = string }

resource "ironic_image_cache" "os" {
  source_url = "http://127.0.0.1:18474/os.qcow2"
  fill       = "directory"
  directory  = "cache"
}

resource "ironic_node" "master" {
  name           = "release-5474902-master"
  driver         = "fake-hardware"
  boot_interface = "fake"
  bmc            = { address = "redfish://127.0.0.1:1/redfish/v1/Systems/5474902", username = "admin", password = "bmc-secret" }
  ports          = [{ address = "52:54:90:20:00:01" }]
  traits         = ["CUSTOM_MASTER"]
  extra          = { rack = "r1" }
  boot_mode      = "UEFI"
  inspect        = true
  available      = true
}

resource "ironic_deployment" "master" {
  node_uuid     = ironic_node.master.id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = "#cloud-config\n"
  metadata      = { hostname = "master" }
  protected     = true
}

resource "ironic_node_v1" "worker" {
  name               = "release-5474902-worker"
  driver             = "fake-hardware"
  resource_class     = "release-5474902"
  available          = true
  target_power_state = "power off"
}

resource "ironic_port_group" "bond" {
  node_uuid = ironic_node_v1.worker.id
  name      = "release-5474902-bond"
}

resource "ironic_port" "member" {
  node_uuid       = ironic_node_v1.worker.id
  address         = "52:54:90:20:00:02"
  port_group_uuid = ironic_port_group.bond.id
}

resource "ironic_allocation" "worker" {
  name            = "release-5474902-allocation"
  resource_class  = "release-5474902"
  candidate_nodes = [ironic_node_v1.worker.id]
  depends_on      = [ironic_port.member]
}

resource "ironic_deployment" "worker" {
  node_uuid = ironic_allocation.worker.node_uuid
  instance_info = {
    image_source   = "http://127.0.0.1:1/worker.qcow2?signature=one"
    image_checksum = "26c53f3beca4e0b02e09d335257826fd"
  }
  user_data_wo         = "a secret"
  user_data_wo_version = "1"
  on_change            = "rebuild"
}

resource "ironic_node" "spare" {
  name          = "release-5474902-spare"
  driver        = "fake-hardware"
  clean         = true
  bios_settings = jsonencode([{ name = "Turbo", value = "On" }])
  available     = true
}
