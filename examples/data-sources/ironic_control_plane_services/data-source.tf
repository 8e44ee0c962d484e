variable "release_json" {
  description = "The output of: oc adm release info -o json RELEASE_IMAGE"
  type        = string
}

data "ironic_control_plane_services" "this" {
  # Or the result of parse_install_config.
  install_config = {
    cluster_name     = "ostest"
    base_domain      = "example.com"
    machine_networks = ["192.0.2.0/24"]
    api_vips         = ["192.0.2.5"]
    ingress_vips     = ["192.0.2.4"]
    masters = {
      master-0 = { addresses = ["192.0.2.20"] }
      master-1 = { addresses = ["192.0.2.21"] }
      master-2 = { addresses = ["192.0.2.22"] }
    }
  }
  images              = provider::ironic::release_images(var.release_json)
  interface           = "ens3"
  bootstrap_addresses = ["192.0.2.9"]
  dns_upstreams       = ["192.0.2.1"]
}

output "bootstrap_files" {
  value = data.ironic_control_plane_services.this.bootstrap.files
}
