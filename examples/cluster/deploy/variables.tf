variable "install_config_file" {
  description = "Your own copy: the installer deletes the one that it reads."
  type        = string
  default     = "../install-config.yaml"
}

variable "installer_directory" {
  description = "The --dir of openshift-install."
  type        = string
  default     = "../install"
}

variable "stream_file" {
  description = "A file with the output of: openshift-install coreos print-stream-json"
  type        = string
  default     = "../stream.json"
}

variable "architecture" {
  type    = string
  default = "x86_64"
}

variable "bootstrap_provisioning_ip" {
  description = "The address of the host that runs Ironic and the image cache."
  type        = string
  default     = "172.22.0.2"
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
