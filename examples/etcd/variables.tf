variable "members" {
  description = "By host name. address has a prefix length, and the first of macs is the NIC that boots."
  type = map(object({
    bmc             = string
    bmc_self_signed = optional(bool)
    macs            = list(string)
    address         = string
    gateway         = string
    vlan            = optional(number)
  }))
}

variable "image_url" {
  description = "A whole-disk image with cloud-init and Debian's etcd-server, which must not start by itself."
  type        = string
}

variable "checksum_list_url" {
  description = "A list that names the image, such as SHA512SUMS."
  type        = string
}

variable "data_disk" {
  type    = string
  default = "/dev/vdb"
}

variable "erase_disks" {
  description = "Whether Ironic cleans a host's disks before its first deploy and after its destroy."
  type        = bool
  default     = true
}

variable "ready_timeout" {
  type    = string
  default = "30m"
}

variable "ssh_public_key" {
  type = string
}

variable "bmc_password" {
  type      = string
  sensitive = true
}
