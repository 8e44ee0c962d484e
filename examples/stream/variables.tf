variable "stream_file" {
  description = "A file with the output of: openshift-install coreos print-stream-json"
  type        = string
}

variable "architecture" {
  type    = string
  default = "x86_64"
}

variable "bootstrap_provisioning_ip" {
  description = "The host that runs Ironic and \"cache serve\"."
  type        = string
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

variable "vm_image_directory" {
  description = "Where this machine keeps the bootstrap VM's image."
  type        = string
  default     = "cache"
}

variable "masters" {
  description = "Each master's BMC address and boot MAC address, by host name. Add its own IP address before you change the image."
  type        = map(object({ bmc = string, mac = string, ip = optional(string) }))
}

variable "bmc_username" {
  type    = string
  default = "admin"
}

variable "bmc_password" {
  type      = string
  sensitive = true
}

variable "ignition" {
  description = "The masters' Ignition config."
  type        = string
  sensitive   = true
}
