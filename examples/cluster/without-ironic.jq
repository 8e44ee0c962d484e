# Filters the installer's bootstrap.ign. Its own Ironic and DHCP server would compete with ours for the masters.
["ironic", "ironic-dnsmasq", "master-bmh-update", "metal3-baremetal-operator", "provisioning-interface"]
  as $services
| ($services | map(. + ".service")) as $names
| .systemd.units |= map(select(.name | IN($names[]) | not)) + ($names | map({name: ., mask: true}))
