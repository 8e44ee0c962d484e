resource "ironic_runbook" "no_smt" {
  name = "CUSTOM_NO_SMT"
  steps = [
    { interface = "bios", step = "apply_configuration", args = { settings = [{ name = "LogicalProc", value = "Disabled" }] } },
  ]
}
