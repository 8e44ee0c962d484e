# Stage 1, after "openshift-install create manifests": our files take the place of the
# installer's, so that the cluster leaves the masters' disks alone. It needs no server.

terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}

locals {
  # No local holds a file's text: Terraform would print its secrets with an error.
  infrastructure_id = jsondecode(file("${var.installer_directory}/.openshift_install_state.json"))["*installconfig.ClusterID"].InfraID
  files             = merge(data.ironic_cluster_manifests.this.manifests, data.ironic_cluster_manifests.this.secrets)
}

data "ironic_cluster_manifests" "this" {
  install_config      = provider::ironic::parse_install_config(file(var.install_config_file))
  openshift_version   = var.openshift_version
  infrastructure_name = local.infrastructure_id
  addresses           = var.addresses
}

# A shell writes the files, so that the example needs no second provider.
resource "terraform_data" "manifest" {
  for_each = toset(nonsensitive(keys(local.files)))

  # The installer makes a new ID with each new set of files.
  triggers_replace = {
    file              = "${var.installer_directory}/${each.key}"
    digest            = sha256(local.files[each.key])
    infrastructure_id = local.infrastructure_id
  }

  # A file under a name that the installer did not use would leave its own beside ours.
  provisioner "local-exec" {
    command = <<-SH
      [ -f "$FILE" ] || { echo "$FILE is missing. Empty the folder, and run create manifests again." >&2; exit 1; }
      printf %s "$CONTENT" >"$FILE"
    SH
    quiet   = true

    # Terraform never prints the environment, but a sensitive value in it would hide that message.
    environment = { FILE = self.triggers_replace.file, CONTENT = nonsensitive(sensitive(local.files[each.key])) }
  }
}
