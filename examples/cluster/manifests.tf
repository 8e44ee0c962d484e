locals {
  # Through a local, so that Terraform reads the data source, and shows its warnings, in the plan.
  worker_image = {
    url      = ironic_image_cache.os.cluster_image_url
    checksum = ironic_image_cache.os.cluster_checksum_url
  }
}

data "ironic_cluster_manifests" "this" {
  # The masters bring their own keepalived and haproxy, so the cluster must not start its own.
  install_config      = merge(local.config, { load_balancer = "UserManaged" })
  infrastructure_name = var.infrastructure_name
  image               = local.worker_image
}

locals {
  manifests = merge(data.ironic_cluster_manifests.this.manifests, data.ironic_cluster_manifests.this.secrets)
}

# A shell writes the files, so that the example needs no second provider. local_sensitive_file would do too.
resource "terraform_data" "manifest" {
  for_each = toset(nonsensitive(keys(local.manifests)))

  triggers_replace = {
    file   = "${var.output_directory}/${each.key}"
    digest = sha256(local.manifests[each.key])
  }

  provisioner "local-exec" {
    command     = "umask 077 && mkdir -p -- \"$${FILE%/*}\" && printf %s \"$CONTENT\" >\"$FILE\""
    environment = { FILE = self.triggers_replace.file, CONTENT = local.manifests[each.key] }
  }

  provisioner "local-exec" {
    when        = destroy
    command     = "rm -f -- \"$FILE\""
    environment = { FILE = self.triggers_replace.file }
  }
}
