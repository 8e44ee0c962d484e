# By name or UUID.
terraform import ironic_runbook.no_smt CUSTOM_NO_SMT
