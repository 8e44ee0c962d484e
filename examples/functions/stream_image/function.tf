variable "stream_json" {
  description = "The output of: openshift-install coreos print-stream-json"
  type        = string
}

locals {
  os = provider::ironic::stream_image(var.stream_json, "x86_64", "openstack")
}

resource "ironic_image_cache" "os" {
  source_url          = local.os.source_url
  sha256              = local.os.sha256
  uncompressed_sha256 = local.os.uncompressed_sha256
}
