variable "release_json" {
  description = "The output of: oc adm release info -o json RELEASE_IMAGE"
  type        = string
}

output "coredns_image" {
  value = provider::ironic::release_images(var.release_json)["coredns"]
}
