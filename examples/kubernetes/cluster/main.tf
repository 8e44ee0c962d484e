# A kubeadm cluster with etcd on its masters. The guide "Kubernetes" says how to use it.

terraform {
  required_version = ">= 1.11"
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

locals {
  kubeconfig = "${var.secrets_dir}/admin.conf"
  kubectl    = ["kubectl", "--kubeconfig", local.kubeconfig]
  hooks      = "${path.module}/hooks"

  # A host with another value of one of these could not work with the rest.
  identity = {
    name           = var.name
    api_vip        = var.api_vip
    pod_subnet     = var.pod_subnet
    service_subnet = var.service_subnet
    secrets_dir    = sha256(join("", [for file in ["ca.crt", "front-proxy-ca.crt", "etcd/ca.crt", "sa.pub"] : replace(file("${var.secrets_dir}/${file}"), "/\\s/", "")]))
  }
}

# Remembers what the cluster was founded with. Every host depends on it, so its errors come before any host's plan.
resource "terraform_data" "cluster" {
  input = local.identity

  lifecycle {
    ignore_changes = [input]

    precondition {
      condition     = length(local.problems) == 0
      error_message = join("\n", local.problems)
    }

    precondition {
      condition     = can(regex("(^|[^0-9])${replace(var.kubernetes_version, ".", "\\.")}($|[^0-9])", var.instance_info.image_source))
      error_message = "The image's name or URL must have its version of Kubernetes in it, and kubernetes_version is ${var.kubernetes_version}. Change the two together."
    }

    precondition {
      condition     = strcontains(file(local.kubeconfig), "https://${var.api_vip}:6443")
      error_message = "${local.kubeconfig} is for another cluster: its server is not https://${var.api_vip}:6443."
    }

    postcondition {
      condition     = alltrue([for key, value in self.input : value == local.identity[key]])
      error_message = "A cluster keeps these for life, and they have changed: ${join(", ", [for key, value in self.input : key if value != local.identity[key]])}. Undo that. To start again, undo it and destroy the cluster first."
    }
  }
}

module "master" {
  source     = "./host"
  for_each   = local.masters
  depends_on = [terraform_data.cluster]

  host                 = each.value
  node                 = var.node
  hardware             = lookup(var.hardware, each.key, null)
  dead                 = contains(var.dead_hosts, each.key)
  bmc_password         = lookup(var.bmc_passwords, each.key, var.bmc_password)
  bmc_password_version = var.bmc_password_version
  dns_servers          = var.dns_servers
  instance_info        = var.instance_info
  user_data            = local.user_data[each.key]
  user_data_version    = local.user_data_version[each.key]

  # A single master has the only copy of etcd's data.
  protected = coalesce(var.protected, length(local.masters) == 1)

  # A master's kubelet reports through the API server and the etcd member beside it, so this covers all three. A Node's
  # status can be most of a minute old, and so both hooks also ask the hosts themselves. This check cannot, because
  # the provider needs one command for all members, in which only the name differs.
  # The provider looks for each command's program before it touches a host, and so it notices a missing kubectl.
  ready = {
    command = concat(local.kubectl, ["--request-timeout=20s", "wait", "--for=condition=Ready", "--timeout=0", "node", each.key])
    timeout = var.ready_timeout
  }
  rollout = {
    group  = "${var.name}-masters"
    before = ["sh", "${local.hooks}/before-master.sh", var.secrets_dir, var.kubernetes_version]
    after  = ["sh", "${local.hooks}/after-master.sh", var.secrets_dir, each.value.ip]
  }
}

module "worker" {
  source   = "./host"
  for_each = local.workers

  # A kubelet must not be newer than any API server.
  depends_on = [terraform_data.cluster, module.master]

  host                 = each.value
  node                 = var.node
  hardware             = lookup(var.hardware, each.key, null)
  dead                 = contains(var.dead_hosts, each.key)
  bmc_password         = lookup(var.bmc_passwords, each.key, var.bmc_password)
  bmc_password_version = var.bmc_password_version
  dns_servers          = var.dns_servers
  instance_info        = var.instance_info
  user_data            = local.user_data[each.key]
  user_data_version    = local.user_data_version[each.key]
  protected            = false

  # boot/worker-ready.sh answers there.
  ready = { url = "http://${each.value.ip}:10260/", timeout = var.ready_timeout }
  rollout = {
    group           = "${var.name}-workers"
    max_unavailable = var.max_unavailable_workers
    before          = concat(local.kubectl, ["drain", each.key, "--ignore-daemonsets", "--delete-emptydir-data", "--skip-wait-for-delete-timeout=60"])
    after           = ["sh", "${local.hooks}/after-worker.sh", var.secrets_dir]
  }
}

output "kubeconfig" {
  description = "The path of the admin's kubeconfig."
  value       = local.kubeconfig
}

output "api_url" {
  description = "The API's URL. What uses it waits for the masters."
  value       = "https://${var.api_vip}:6443"
  depends_on  = [module.master]
}

output "hosts" {
  description = "By name: role, ip, and the uuid of the node in Ironic."
  value = { for name, host in merge(module.master, module.worker) : name => {
    role = local.hosts[name].role
    ip   = local.hosts[name].ip
    uuid = host.uuid
  } }
}
