variable "masters" {
  description = "Each master's BMC address and own IP address, by host name."
  type        = map(object({ bmc = string, ip = string }))
}

variable "bmc_password" {
  type      = string
  sensitive = true
}
