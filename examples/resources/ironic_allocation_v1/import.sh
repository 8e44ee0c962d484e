# By name or UUID.
terraform import 'ironic_allocation_v1.master[0]' master-0
