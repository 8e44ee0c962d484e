locals {
  urls = provider::ironic::image_urls("https://mirror.example.com/os.qcow2.gz", "172.22.0.2", 80)
}

# http://172.22.0.2:80/images/os.qcow2/cached-os.qcow2
output "image" {
  value = local.urls.image_url
}

# http://172.22.0.2:80/images/ironic-python-agent.kernel
output "kernel" {
  value = local.urls.deploy_kernel
}
