variable "hosts" {
  description = "The servers, as the module csv reads them. An error names a host by its row, or else by its place in this list."
  nullable    = false
  type = list(object({
    name         = string
    role         = string
    bmc          = string
    mac          = string
    address      = string
    gateway      = optional(string, "")
    vlan         = optional(string, "")
    root_device  = optional(string, "")
    bmc_username = optional(string, "")
    row          = optional(number)
  }))
}

variable "name" {
  description = "The cluster's name. No other cluster in this Ironic may have it."
  type        = string
  default     = "kubernetes"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$", var.name))
    error_message = "The name must be at most 40 lower-case letters, digits and inner hyphens."
  }
}

variable "api_vip" {
  description = "The API's address: a free one in the masters' network."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^((0|[1-9][0-9]*)(\\.|$)){4}$", var.api_vip)) && can(cidrnetmask("${var.api_vip}/32"))
    error_message = "api_vip must be an IPv4 address with no prefix length, such as 192.0.2.5."
  }
}

variable "kubernetes_version" {
  description = "The version that the image has, such as 1.34.3."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^1\\.(3[3-9]|[4-9][0-9])\\.[0-9]+$", var.kubernetes_version))
    error_message = "kubernetes_version must be 1.33.0 or later, with three numbers and no \"v\"."
  }
}

variable "instance_info" {
  description = "The node image, such as the instance_info of an ironic_image_cache. Its URL must have kubernetes_version in it."
  type        = map(string)
  nullable    = false
}

variable "pod_network_file" {
  description = "The manifest of a pod network. It is applied once, when the cluster is founded, and is yours to manage from then on."
  type        = string
  nullable    = false

  validation {
    condition     = try(trimspace(file(var.pod_network_file)) != "", false)
    error_message = "${var.pod_network_file} must be a pod network's manifest, such as Flannel's kube-flannel.yml. It is missing, empty or not UTF-8."
  }
}

variable "pod_subnet" {
  description = "The pods' addresses. The pod network's manifest must agree."
  type        = string
  default     = "10.244.0.0/16"
  nullable    = false

  validation {
    condition     = can(cidrnetmask(var.pod_subnet))
    error_message = "pod_subnet must be an IPv4 network, such as 10.244.0.0/16."
  }
}

variable "service_subnet" {
  description = "The Services' addresses."
  type        = string
  default     = "10.96.0.0/12"
  nullable    = false

  validation {
    condition     = can(cidrnetmask(var.service_subnet))
    error_message = "service_subnet must be an IPv4 network, such as 10.96.0.0/12."
  }
}

variable "secrets_dir" {
  description = "The folder that make-secrets.sh made. Snapshots of etcd are saved there too."
  type        = string
  default     = "secrets"
  nullable    = false

  validation {
    condition     = alltrue([for name in concat(local.pki_files, ["join.key", "admin.conf"]) : try(trimspace(file("${var.secrets_dir}/${name}")) != "", false)])
    error_message = "${var.secrets_dir} lacks some of the cluster's secrets. For a new cluster, run make-secrets.sh. For one that runs, bring back the folder that it was made with."
  }

  validation {
    condition     = !startswith(var.secrets_dir, "~") && !strcontains(var.secrets_dir, ":")
    error_message = "secrets_dir must not start with \"~\" or have a colon, since kubectl would read another path. Use pathexpand() for a home folder."
  }
}

variable "bmc_username" {
  description = "For hosts that have none of their own."
  type        = string
  default     = "admin"
  nullable    = false
}

variable "bmc_password" {
  description = "For hosts that are not in bmc_passwords."
  type        = string
  default     = null
  sensitive   = true
  ephemeral   = true

  validation {
    condition     = var.bmc_password != null || alltrue([for host in var.hosts : contains(keys(var.bmc_passwords), lower(trimspace(host.name)))])
    error_message = "Set bmc_password, as with TF_VAR_bmc_password, or give every host a password in bmc_passwords."
  }
}

variable "bmc_passwords" {
  description = "By host name."
  type        = map(string)
  default     = {}
  nullable    = false
  sensitive   = true
  ephemeral   = true
}

variable "bmc_password_version" {
  description = "Change this to send the passwords to Ironic again."
  type        = string
  default     = "1"
  nullable    = false
}

variable "dns_servers" {
  description = "The hosts' name servers."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "ssh_authorized_keys" {
  description = "For the image's default user. The module itself needs no SSH."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "generation" {
  description = "Change this to rebuild every host from the same image, which renews their certificates."
  type        = string
  default     = "1"
  nullable    = false
}

variable "max_unavailable_workers" {
  description = "How many workers may be down at once: a number or a percentage."
  type        = string
  default     = "1"
  nullable    = false
}

variable "ready_timeout" {
  description = "How long a host may take to boot and join, and how long a drain may take."
  type        = string
  default     = "1h"
  nullable    = false
}

variable "protected" {
  description = "Whether Ironic refuses to rebuild or undeploy the masters. Default: only if there is just one. A single master cannot be rebuilt whatever this says, so turn it off only to destroy the cluster."
  type        = bool
  default     = null
}

variable "dead_hosts" {
  description = "Hosts whose BMC is gone for good. After an apply with this, removing them sends nothing to the BMC, and erases no disk."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "node" {
  description = "Arguments of every ironic_node, and the mode of bonds."
  default     = {}
  nullable    = false
  type = object({
    boot_mode                        = optional(string, "UEFI")
    automated_clean                  = optional(bool)
    disable_certificate_verification = optional(bool)
    driver                           = optional(string)
    boot_interface                   = optional(string)
    deploy_interface                 = optional(string)
    bond_mode                        = optional(string, "active-backup")
  })
}

variable "hardware" {
  description = "By host name, as on ironic_node. A change drains a running host and services it."
  default     = {}
  nullable    = false
  type = map(object({
    firmware      = optional(list(object({ component = string, url = string, wait = optional(number) })))
    bios_settings = optional(string)
  }))
}

variable "kubeadm" {
  description = "Further settings, in kubeadm's own words (v1beta4). A change of a configuration rebuilds the hosts that it concerns."
  default     = {}
  nullable    = false
  type = object({
    cluster_configuration    = optional(any, {})
    kubelet_configuration    = optional(any, {})
    kube_proxy_configuration = optional(any, {})
    ignore_preflight_errors  = optional(list(string), [])
    timeouts                 = optional(map(string), {})
  })
}
