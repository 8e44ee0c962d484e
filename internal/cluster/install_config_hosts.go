package cluster

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

func readHostInputs(list yamlField) []HostInput {
	entries := list.items()
	inputs := make([]HostInput, len(entries))
	for i, entry := range entries {
		bmc, hints := entry.get("bmc"), entry.get("rootDeviceHints")
		inputs[i] = HostInput{
			Name:          entry.get("name").text(),
			Role:          entry.get("role").text(),
			BMCAddress:    bmc.get("address").text(),
			Username:      bmc.get("username").text(),
			Password:      bmc.get("password").text(),
			BootMAC:       entry.get("bootMACAddress").text(),
			BootMode:      entry.get("bootMode").text(),
			NetworkConfig: entry.get("networkConfig").document(),

			DisableCertificateVerification: bmc.get("disableCertificateVerification").flag(),
			RootDeviceHints:                readHints(entry),
			HintPath:                       func(hint string) string { return hints.path + "." + hintKeys.Replace(hint) },
		}
	}
	return inputs
}

func readHosts(list yamlField, inputs []HostInput, config InstallConfig) []Host {
	hosts, entries := parseHosts(list.problems, inputs), list.items()
	for i := range hosts {
		hosts[i].Addresses = staticAddresses(entries[i].get("networkConfig"), config.MachineNetworks)
		if config.Provisioning.Mode == Disabled && hosts[i].HasBMC() && !hosts[i].BMC.VirtualMedia {
			list.problems.addf(inputs[i].BMCAddress.Path,
				"with no provisioning network, a host needs a virtual media scheme, such as redfish-virtualmedia")
		}
	}
	return hosts
}

// staticAddresses finds a host's addresses on the machine networks in its nmstate document.
func staticAddresses(nmstate yamlField, machines Networks) Addresses {
	// The document is nmstate's to judge.
	nmstate.problems = new(Problems)
	var addresses Addresses
	for _, link := range nmstate.get("interfaces").items() {
		for _, family := range []string{"ipv4", "ipv6"} {
			if enabled := link.get(family, "enabled"); enabled.isSet() && !enabled.flag() {
				continue
			}
			for _, address := range link.get(family, "address").list("ip").Items {
				ip, _ := netip.ParseAddr(usertext.Trim(address.Value))
				if _, second := addresses.like(ip); machines.contains(ip) && !second {
					addresses = append(addresses, ip)
				}
			}
		}
	}
	return addresses
}

// assignRoles fills each pool with the hosts that are marked for it, then with unmarked ones, in the file's order.
func (c *InstallConfig) assignRoles(hosts []Host) {
	for _, role := range []Role{Master, Arbiter, Worker, ""} {
		for _, host := range hosts {
			switch {
			case host.Role != role:
			case (role == Master || role == "") && len(c.Masters) < c.MasterReplicas:
				host.Role = Master
				c.Masters = append(c.Masters, host)
			case (role == Arbiter || role == "") && len(c.Arbiters) < c.ArbiterReplicas:
				host.Role = Arbiter
				c.Arbiters = append(c.Arbiters, host)
			default:
				// A spare master or arbiter keeps its role, so that it is not taken for a worker.
				host.Role = cmp.Or(role, Worker)
				c.Workers = append(c.Workers, host)
			}
		}
	}
}

func (c *InstallConfig) requireEnoughHosts(list yamlField, wanted pools) {
	require := func(pool replicas, role Role, hosts []Host) {
		found := len(slices.DeleteFunc(slices.Clone(hosts), func(host Host) bool { return host.Role != role }))
		if found < pool.count {
			list.problems.addf(list.path, "too few hosts: %s is %d, and only %d can be %ss", pool.field.path, pool.count, found, role)
		}
	}
	require(wanted.masters, Master, c.Masters)
	require(wanted.arbiters, Arbiter, c.Arbiters)
	// A file that asks for no number of workers may be meant for masters alone. The MachineSet warns.
	if wanted.workers.field.isSet() {
		require(wanted.workers, Worker, c.Workers)
	}
}
