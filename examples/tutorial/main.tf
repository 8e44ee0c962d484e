terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

provider "ironic" {
  bootstrap_provisioning_ip = var.bootstrap_ip
}

resource "ironic_image_cache" "os" {
  source_url = var.image_url

  # Debian publishes the checksums in the same folder as the image.
  source_checksum_url = replace(var.image_url, basename(var.image_url), "SHA512SUMS")
}

# A node is Ironic's record of one server.
resource "ironic_node" "host" {
  for_each = var.hosts

  name = each.key
  bmc = {
    address  = each.value.bmc
    username = var.bmc_username
    password = var.bmc_password

    disable_certificate_verification = var.bmc_self_signed
  }
  ports     = [{ address = each.value.mac }]
  boot_mode = "UEFI"
  inspect   = true
  available = true
}

# A deployment is the operating system on that server.
resource "ironic_deployment" "host" {
  for_each = var.hosts

  node_uuid     = ironic_node.host[each.key].id
  instance_info = ironic_image_cache.os.instance_info

  user_data = "#cloud-config\n${yamlencode({ ssh_authorized_keys = [var.ssh_public_key] })}"

  network_data = provider::ironic::network_data({
    interfaces = { nic0 = { mac = each.value.mac, addresses = [each.value.address] } }
  })

  # In an upgrade, each host must answer on the SSH port before the next one goes down.
  ready = { tcp = "${split("/", each.value.address)[0]}:22" }
}
