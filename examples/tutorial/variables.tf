variable "bootstrap_ip" {
  description = "The bootstrap host's address on the provisioning network."
  type        = string
}

variable "image_url" {
  description = "A cloud image, in a folder that also has the file SHA512SUMS."
  type        = string
}

variable "hosts" {
  description = "By host name: the BMC's address, the MAC of the NIC on the provisioning network, and an IPv4 address with its prefix length."
  type        = map(object({ bmc = string, mac = string, address = string }))
}

variable "ssh_public_key" {
  description = "The key that may log in as the image's default user."
  type        = string
}

variable "bmc_username" {
  type = string
}

variable "bmc_password" {
  type      = string
  sensitive = true
}

variable "bmc_self_signed" {
  description = "Whether Ironic accepts any certificate from the BMCs."
  type        = bool
  default     = false
}
