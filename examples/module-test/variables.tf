variable "ironic_url" {
  type = string
}

variable "allow_wipe" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "bmc_address" {
  type = string
}

variable "bmc_password" {
  type      = string
  sensitive = true
}

variable "mac" {
  description = "The MAC address that the host boots from."
  type        = string
}

variable "agent_url" {
  description = "The URL of the agent's files, without .kernel or .initramfs."
  type        = string
}

variable "image_url" {
  description = "A disk image, with a .sha256sum file beside it."
  type        = string
}
