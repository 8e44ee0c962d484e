variable "root_ca_pem" {
  type = string
}

output "master_ignition" {
  value = provider::ironic::pointer_ignition("192.0.2.5", "master", var.root_ca_pem)
}
