variable "master_count" {
  description = "How many entries of the lists below are masters."
  type        = string
}

variable "ignition_master" {
  description = "The Ignition config that each master boots with."
  type        = string
}

variable "ironic_uri" {
  description = "Ironic's URL."
  type        = string
}

variable "inspector_uri" {
  description = "The inspector's URL."
  type        = string
}

variable "ironic_username" {
  description = "The user name for both APIs."
  type        = string
}

variable "ironic_password" {
  description = "The password for both APIs."
  type        = string
  sensitive   = true
}

# The lists run in parallel, with one entry for each host.

variable "masters" {
  description = "Name, boot MAC, driver, interfaces, RAID and BIOS settings. An empty string means unset."
  type        = list(map(string))
}

variable "properties" {
  description = "Hardware properties."
  type        = list(map(string))
}

variable "root_devices" {
  description = "Root device hints."
  type        = list(map(string))
}

variable "driver_infos" {
  description = "BMC addresses and credentials, and the agent's URLs."
  type        = list(map(string))
}

variable "instance_infos" {
  description = "What to deploy; empty where a deploy step installs the system."
  type        = list(map(string))
}

variable "deploy_steps" {
  description = "Deploy steps, as JSON."
  type        = list(string)
}
