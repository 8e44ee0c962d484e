terraform {
  required_providers {
    ironic = { source = "openshift/local/ironic" }
  }
}

variable "master_count" { type = string }
variable "ironic_uri" { type = string }
variable "inspector_uri" { type = string }
variable "ironic_username" { type = string }
variable "ironic_password" { type = string }
variable "ignition_master" { type = string }
variable "ignition_url" { default = "" }
variable "ignition_url_ca_cert" { default = "" }
variable "hosts" { type = list(map(string)) }
variable "properties" { type = list(map(string)) }
variable "root_devices" { type = list(map(string)) }
variable "driver_infos" { type = list(map(string)) }
variable "instance_infos" { type = list(map(string)) }
