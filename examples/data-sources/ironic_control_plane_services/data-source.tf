# The API VIP alone, which is enough for kubeadm.
data "ironic_control_plane_services" "vip" {
  revision = 3
  api_vips = ["192.0.2.5"]
}

output "user_data" {
  value = "#cloud-config\n${yamlencode({
    write_files = [for path, content in data.ironic_control_plane_services.vip.every_master.files : { path = path, content = content }]
    runcmd      = ["systemctl enable --now control-plane-vip.service"]
  })}"
}

# VIPs, a load balancer and DNS.
data "ironic_control_plane_services" "this" {
  # Or the result of parse_install_config.
  install_config = {
    cluster_name     = "lab"
    base_domain      = "example.com"
    machine_networks = ["192.0.2.0/24"]
    api_vips         = ["192.0.2.5"]
    ingress_vips     = ["192.0.2.4"]
    masters = {
      master-0 = { addresses = ["192.0.2.20"] }
      master-1 = { addresses = ["192.0.2.21"] }
      master-2 = { addresses = ["192.0.2.22"] }
    }
    workers = {
      worker-0 = { addresses = ["192.0.2.30"] }
      worker-1 = { addresses = ["192.0.2.31"] }
    }
  }
  images = {
    keepalived = "registry.example.com/keepalived:2.2.7"
    haproxy    = "registry.example.com/haproxy:2.6.12"
    coredns    = "registry.example.com/coredns:1.8.4"
  }
  revision           = 3
  interface          = "ens3"
  dns_upstreams      = ["192.0.2.1"]
  ingress_hosts      = ["worker-0", "worker-1"]
  ingress_health_url = "http://localhost:10254/healthz"
}

output "static_pods" {
  value = data.ironic_control_plane_services.this.masters["master-0"].static_pods
}
