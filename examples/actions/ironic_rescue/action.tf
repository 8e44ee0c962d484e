variable "rescue_password" {
  type      = string
  ephemeral = true
  default   = null # Only this action needs it.
}

# TF_VAR_rescue_password=... terraform apply -invoke=action.ironic_rescue.master
action "ironic_rescue" "master" {
  config {
    node_uuid = "master-0"
    password  = var.rescue_password
  }
}
