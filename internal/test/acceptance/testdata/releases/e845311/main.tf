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
  name           = "release-e845311-master"
  driver         = "fake-hardware"
  boot_interface = "fake"
  bmc            = { address = "redfish://127.0.0.1:1/redfish/v1/Systems/e845311", username = "admin", password = "bmc-secret" }
  ports          = [{ address = "52:54:e8:45:00:01" }]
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
  name               = "release-e845311-worker"
  driver             = "fake-hardware"
  resource_class     = "release-e845311"
  available          = true
  target_power_state = "power off"
}

resource "ironic_port_group" "bond" {
  node_uuid = ironic_node_v1.worker.id
  name      = "release-e845311-bond"
}

resource "ironic_port" "member" {
  node_uuid       = ironic_node_v1.worker.id
  address         = "52:54:e8:45:00:02"
  port_group_uuid = ironic_port_group.bond.id
}

resource "ironic_allocation" "worker" {
  name            = "release-e845311-allocation"
  resource_class  = "release-e845311"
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
  name          = "release-e845311-spare"
  driver        = "fake-hardware"
  clean         = true
  bios_settings = jsonencode([{ name = "Turbo", value = "On" }])
  available     = true
}

variable "health" { type = string }

resource "ironic_image_cache" "versioned" {
  source_url          = "http://127.0.0.1:18474/1.0/system.qcow2"
  source_checksum_url = "http://127.0.0.1:18474/1.0/SHA256SUMS"
  fill                = "directory"
  directory           = "cache"
  layout              = "versioned"
}

resource "ironic_image_cache" "local" {
  source_file = "local.raw"
  fill        = "directory"
  directory   = "cache"
  layout      = "versioned"
}

resource "ironic_image_cache" "firmware" {
  source_url = "http://127.0.0.1:18474/bios-2.5.bin"
  sha512     = sha512("a system")
  fill       = "directory"
  directory  = "cache"
  layout     = "firmware"
}

locals {
  members = {
    unset   = { on_change = null, ready = { url = "http://${var.health}/unset", timeout = "2m" } }
    rebuild = { on_change = "rebuild", ready = { tcp = var.health } }
    reimage = { on_change = "reimage", ready = { command = ["true"] } }
  }
}

resource "ironic_node" "member" {
  for_each = local.members

  name          = "release-e845311-${each.key}"
  driver        = "fake-hardware"
  clean         = true
  bios_settings = jsonencode([{ name = "Turbo", value = "On" }, { name = "SetupPassword", value = "bios-secret" }])
  available     = true
}

resource "ironic_deployment" "member" {
  for_each = local.members

  node_uuid     = ironic_node.member[each.key].id
  instance_info = ironic_image_cache.versioned.instance_info
  user_data     = "#cloud-config\n"
  vendor_data   = { site = "one" }
  on_change     = each.value.on_change
  ready         = each.value.ready
  rollout       = { group = "release-e845311", max_unavailable = "50%", before = ["true"] }
}

resource "ironic_node" "alone" {
  name      = "release-e845311-alone"
  driver    = "fake-hardware"
  shard     = "one"
  available = true
}

resource "ironic_deployment" "alone" {
  node_uuid     = ironic_node.alone.id
  instance_info = ironic_image_cache.local.instance_info
  ready         = { url = "http://${var.health}/alone" }
}

resource "ironic_node" "retired" {
  name           = "release-e845311-retired"
  driver         = "fake-hardware"
  manage         = true
  retired        = true
  retired_reason = "too old"
}

resource "ironic_deploy_template" "turbo" {
  name  = "CUSTOM_RELEASE_E845311"
  steps = [{ interface = "bios", step = "apply_configuration", args = { settings = [{ name = "Turbo", value = "On" }] }, priority = 150 }]
}
