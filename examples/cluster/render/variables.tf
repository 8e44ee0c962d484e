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

variable "openshift_version" {
  description = "As \"openshift-install version\" prints it."
  type        = string
}

variable "addresses" {
  description = "The masters' addresses on the machine networks, by name, where no networkConfig sets them."
  type        = map(list(string))
  default     = {}
}
