variable "install_config_file" {
  type    = string
  default = "install-config.yaml"
}

variable "release_file" {
  description = "A file with the output of: oc adm release info -o json RELEASE_IMAGE"
  type        = string
  default     = "release.json"
}

variable "root_ca_file" {
  description = "The cluster's root CA, which signs the certificate of its Ignition server."
  type        = string
  default     = "root-ca.crt"
}

variable "infrastructure_name" {
  description = "The infraID in the installer's metadata.json. Default: the cluster's name."
  type        = string
  default     = null
}

variable "addresses" {
  description = "The addresses that DHCP gives the masters on the machine networks, by host name."
  type        = map(list(string))
}

variable "interface" {
  description = "The masters' interface that has those addresses. OVN-Kubernetes moves them to br-ex."
  type        = string
  default     = "br-ex"
}

variable "bootstrap_interface" {
  description = "The bootstrap host's interface on the machine networks."
  type        = string
}

variable "dns_upstreams" {
  description = "The site's DNS servers."
  type        = list(string)
}

variable "bootstrap_provisioning_ip" {
  description = "As in the install-config. OpenTofu lets no provider's function fill that provider's own block."
  type        = string
  default     = "172.22.0.2"
}

variable "bootstrap_http_port" {
  type    = number
  default = 80
}

variable "ironic_url" {
  description = "Ironic's URL, if it is not on port 6385 of the bootstrap host."
  type        = string
  default     = null
}

variable "output_directory" {
  type    = string
  default = "out"
}
