# Three Debian hosts as one etcd cluster. Editing image_url upgrades them one at a time.
# "make test-upgrade" applies this to virtual servers.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

# The token of "cache serve" comes from IRONIC_CACHE_TOKEN.
provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "os" {
  source_url          = var.image_url
  source_checksum_url = var.checksum_list_url
}

resource "ironic_node" "member" {
  for_each = var.members

  name = each.key
  bmc = {
    address  = each.value.bmc
    username = "admin"
    password = var.bmc_password

    disable_certificate_verification = each.value.bmc_self_signed
  }
  ports             = [{ address = each.value.macs[0] }]
  boot_mode         = "UEFI"
  root_device_hints = { min_size_gigabytes = 8 }
  automated_clean   = var.erase_disks
  available         = true
}

locals {
  ip = { for name, host in var.members : name => split("/", host.address)[0] }

  addressing = { for name, host in var.members : name => {
    addresses = [host.address]
    routes    = [{ to = "default", via = host.gateway }]
  } }

  # A host with a VLAN has its address there, on a bond of all its NICs. Any other has it on its first NIC.
  network_data = { for name, host in var.members : name => host.vlan == null ? provider::ironic::network_data({
    interfaces = { nic0 = merge({ mac = host.macs[0] }, local.addressing[name]) }
    }) : provider::ironic::network_data({
    interfaces = { for i, mac in host.macs : "nic${i}" => { mac = mac } }
    bonds      = { bond0 = { interfaces = [for i, mac in host.macs : "nic${i}"], mode = "active-backup" } }
    vlans      = { vlan = merge({ link = "bond0", id = host.vlan }, local.addressing[name]) }
  }) }

  etcd_settings = { for name, ip in local.ip : name => {
    NAME                        = name
    DATA_DIR                    = "/var/lib/etcd/data"
    INITIAL_CLUSTER             = join(",", [for peer, address in local.ip : "${peer}=http://${address}:2380"])
    INITIAL_ADVERTISE_PEER_URLS = "http://${ip}:2380"
    LISTEN_PEER_URLS            = "http://0.0.0.0:2380"
    ADVERTISE_CLIENT_URLS       = "http://${ip}:2379"
    LISTEN_CLIENT_URLS          = "http://0.0.0.0:2379"
    LISTEN_METRICS_URLS         = "http://0.0.0.0:2381"

    # These are for emulated machines. Real ones do better with etcd's defaults.
    HEARTBEAT_INTERVAL = "500"
    ELECTION_TIMEOUT   = "5000"
  } }

  # The provider names each host after its node.
  user_data = { for name, settings in local.etcd_settings : name => "#cloud-config\n${yamlencode({
    disable_root        = false
    ssh_authorized_keys = [var.ssh_public_key]

    # etcd's data is on a disk of its own, which is formatted only if it is blank.
    fs_setup = [{ device = var.data_disk, filesystem = "ext4", label = "etcd", partition = "any" }]
    mounts   = [["LABEL=etcd", "/var/lib/etcd"]]

    write_files = [{
      path    = "/etc/default/etcd"
      content = join("", [for key, value in settings : "ETCD_${key}=${value}\n"])
    }]
    runcmd = ["mountpoint /var/lib/etcd && chown etcd: /var/lib/etcd && systemctl enable --now --no-block etcd"]
  })}" }
}

resource "ironic_deployment" "member" {
  for_each = var.members

  node_uuid     = ironic_node.member[each.key].id
  instance_info = ironic_image_cache.os.instance_info
  network_data  = local.network_data[each.key]
  user_data     = local.user_data[each.key]

  # A new image rebuilds the root disk and keeps the data disk, so each member comes back as itself.
  ready = { url = "http://${local.ip[each.key]}:2381/health", timeout = var.ready_timeout }

  # In a named group, a member that is down holds up the others even if the plan does not change it.
  rollout = { group = "etcd" }
}
