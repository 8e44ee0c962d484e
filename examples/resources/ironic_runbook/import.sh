# By name or UUID.
terraform import ironic_runbook.reset_bios CUSTOM_RESET_BIOS
