# A Kubernetes cluster from hosts.csv. The guide "Kubernetes" says how to use it.

terraform {
  required_version = ">= 1.11"
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

# The login comes from the environment, as in the bootstrap host's provider.env.
provider "ironic" {
  bootstrap_provisioning_ip = var.bootstrap_ip
}

module "csv" {
  source = "./csv"
  file   = var.hosts_file
}

resource "ironic_image_cache" "node" {
  count       = var.image.file == null ? 0 : 1
  source_file = var.image.file
}

module "cluster" {
  source = "./cluster"

  hosts         = module.csv.hosts
  instance_info = var.image.file == null ? { image_source = var.image.url, image_checksum = var.image.checksum } : ironic_image_cache.node[0].instance_info

  name                    = var.name
  api_vip                 = var.api_vip
  kubernetes_version      = var.kubernetes_version
  pod_network_file        = var.pod_network_file
  pod_subnet              = var.pod_subnet
  service_subnet          = var.service_subnet
  secrets_dir             = var.secrets_dir
  bmc_username            = var.bmc_username
  bmc_password            = var.bmc_password
  bmc_passwords           = var.bmc_passwords
  bmc_password_version    = var.bmc_password_version
  dns_servers             = var.dns_servers
  ssh_authorized_keys     = var.ssh_authorized_keys
  generation              = var.generation
  max_unavailable_workers = var.max_unavailable_workers
  ready_timeout           = var.ready_timeout
  protected               = var.protected
  dead_hosts              = var.dead_hosts
  node                    = var.node
  hardware                = var.hardware
  kubeadm                 = var.kubeadm
}

output "kubeconfig" {
  value = module.cluster.kubeconfig
}

output "api_url" {
  value = module.cluster.api_url
}

output "hosts" {
  value = module.cluster.hosts
}
