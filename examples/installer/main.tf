# The masters stage of an installer, which unpacks the provider into a folder and runs:
#
#   terraform init -plugin-dir=plugins
#   terraform apply -auto-approve -input=false -var-file=example.tfvars.json
#
# The provider's binary goes in plugins/openshift/local/ironic/1.0.0/<os>_<arch>/.

terraform {
  required_providers {
    ironic = { source = "openshift/local/ironic" }
  }
}

provider "ironic" {
  url          = var.ironic_uri
  inspector    = var.inspector_uri
  microversion = "1.69"
  timeout      = 3600 # Ironic starts with the bootstrap host, possibly after this apply does.

  auth_strategy      = "http_basic"
  ironic_username    = var.ironic_username
  ironic_password    = var.ironic_password
  inspector_username = var.ironic_username
  inspector_password = var.ironic_password
}

module "masters" {
  source = "./masters"

  ignition = var.ignition_master
  hosts = [for i in range(var.master_count) : {
    settings      = var.masters[i]
    properties    = var.properties[i]
    root_device   = var.root_devices[i]
    driver_info   = var.driver_infos[i]
    instance_info = var.instance_infos[i]
    deploy_steps  = var.deploy_steps[i]
  }]
}

output "control_plane_interfaces" {
  description = "For each master, the name, MAC and IP of its network interfaces."
  value       = module.masters.interfaces
}
