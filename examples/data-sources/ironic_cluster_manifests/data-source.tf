variable "install_config_file" {
  type    = string
  default = "install-config.yaml"
}

data "ironic_cluster_manifests" "this" {
  install_config      = provider::ironic::parse_install_config(file(var.install_config_file))
  openshift_version   = "4.19"
  infrastructure_name = "ostest-x7k2p"

  # The MachineSet takes workers from one rack only.
  host_labels   = { worker-0 = { rack = "a" } }
  host_selector = { match_labels = { rack = "a" } }
}

output "manifests" {
  value = data.ironic_cluster_manifests.this.manifests
}
