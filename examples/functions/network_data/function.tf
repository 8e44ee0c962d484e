output "network_data" {
  value = provider::ironic::network_data({
    interfaces = {
      nic0 = { mac = "52:54:00:ab:cd:00" }
      nic1 = { mac = "52:54:00:ab:cd:01" }
    }
    bonds = {
      bond0 = { interfaces = ["nic0", "nic1"], mode = "active-backup" }
    }
    vlans = {
      servers = {
        link      = "bond0"
        id        = 10
        addresses = ["192.0.2.10/24"]
        routes    = [{ to = "default", via = "192.0.2.1" }]
      }
    }
    dns = ["192.0.2.53"]
  })
}
