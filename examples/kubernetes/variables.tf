variable "bootstrap_ip" {
  description = "The bootstrap host's address. Leave it out for an Ironic that has its own agent, and set IRONIC_ENDPOINT."
  type        = string
  default     = null
}

variable "hosts_file" {
  type    = string
  default = "hosts.csv"
}

variable "image" {
  description = "The node image: a file to upload to the bootstrap host, or a URL that the hosts reach and its checksum."
  type        = object({ file = optional(string), url = optional(string), checksum = optional(string) })

  validation {
    condition     = (var.image.file == null) == (var.image.url != null) && (var.image.url == null) == (var.image.checksum == null)
    error_message = "Give the image either a file, or a url and a checksum."
  }
}

# cluster/variables.tf describes the rest, and has the defaults that null stands for.

variable "api_vip" { type = string }
variable "kubernetes_version" { type = string }
variable "pod_network_file" { type = string }

variable "bmc_password" {
  type      = string
  default   = null
  sensitive = true
  ephemeral = true
}

variable "bmc_passwords" {
  type      = map(string)
  default   = {}
  sensitive = true
  ephemeral = true
}

variable "name" {
  type    = string
  default = null
}

variable "pod_subnet" {
  type    = string
  default = null
}

variable "service_subnet" {
  type    = string
  default = null
}

variable "secrets_dir" {
  type    = string
  default = null
}

variable "bmc_username" {
  type    = string
  default = null
}

variable "bmc_password_version" {
  type    = string
  default = null
}

variable "dns_servers" {
  type    = list(string)
  default = null
}

variable "ssh_authorized_keys" {
  type    = list(string)
  default = null
}

variable "generation" {
  type    = string
  default = null
}

variable "max_unavailable_workers" {
  type    = string
  default = null
}

variable "ready_timeout" {
  type    = string
  default = null
}

variable "protected" {
  type    = bool
  default = null
}

variable "dead_hosts" {
  type    = list(string)
  default = null
}

# Terraform drops a misspelt key of an object in silence, so these three check their keys before the module gets them.
variable "node" {
  type    = any
  default = null

  validation {
    condition     = try(length(setsubtract(keys(var.node), ["boot_mode", "automated_clean", "disable_certificate_verification", "driver", "boot_interface", "deploy_interface", "bond_mode"])) == 0, true)
    error_message = "A key is unknown. The keys are boot_mode, automated_clean, disable_certificate_verification, driver, boot_interface, deploy_interface and bond_mode."
  }
}

variable "hardware" {
  type    = any
  default = null

  validation {
    condition     = try(length(setsubtract(flatten([for host in var.hardware : keys(host)]), ["firmware", "bios_settings"])) == 0, true)
    error_message = "A key is unknown. The keys for each host are firmware and bios_settings."
  }
}

variable "kubeadm" {
  type    = any
  default = null

  validation {
    condition     = try(length(setsubtract(keys(var.kubeadm), ["cluster_configuration", "kubelet_configuration", "kube_proxy_configuration", "ignore_preflight_errors", "timeouts"])) == 0, true)
    error_message = "A key is unknown. The keys are cluster_configuration, kubelet_configuration, kube_proxy_configuration, ignore_preflight_errors and timeouts."
  }
}
