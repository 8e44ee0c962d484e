resource "ironic_runbook" "reset_bios" {
  name = "CUSTOM_RESET_BIOS"
  steps = [
    { interface = "bios", step = "factory_reset" },
    { interface = "bios", step = "apply_configuration", args = { settings = [{ name = "LogicalProc", value = "Disabled" }] } },
  ]
}
