# The cluster module checks and describes these.

variable "host" {
  type = object({
    name         = string
    role         = string
    bmc          = string
    bmc_username = string
    macs         = list(string)
    address      = string
    gateway      = string
    vlan         = string
    root_device  = string
  })
}

variable "bmc_password" {
  type      = string
  sensitive = true
  ephemeral = true
}

variable "user_data" {
  type      = string
  sensitive = true
  ephemeral = true
}

variable "bmc_password_version" { type = string }
variable "user_data_version" { type = string }
variable "instance_info" { type = map(string) }
variable "dns_servers" { type = list(string) }
variable "node" { type = any }
variable "hardware" { type = any }
variable "ready" { type = any }
variable "rollout" { type = any }
variable "protected" { type = bool }
variable "dead" { type = bool }
