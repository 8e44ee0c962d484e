variable "masters" {
  description = "Each master's BMC address, boot MAC address and own IP address, by host name."
  type        = map(object({ bmc = string, mac = string, ip = string }))
}

variable "bmc_password" {
  type      = string
  sensitive = true
}
