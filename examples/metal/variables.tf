variable "masters" {
  description = "By host name. The scheme of bmc chooses how a host boots: redfish by iPXE, redfish-virtualmedia by virtual media."
  type = map(object({
    bmc             = string
    bmc_self_signed = optional(bool)
    image_url       = string
    on_change       = optional(string)
    user_data       = optional(string)
  }))
}

variable "bmc_password" {
  type      = string
  sensitive = true
}
