package cluster

import (
	"net/netip"
)

func readHosts(list yamlField, config InstallConfig) []Host {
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
			RootDeviceHints:                readHints(hints, entry.get("hardwareProfile")),
			HintPath:                       func(hint string) string { return hints.path + "." + hintKeys.Replace(hint) },
		}
	}
	hosts := parseHosts(list.problems, inputs)
	for i := range hosts {
		hosts[i].Addresses = staticAddresses(entries[i].get("networkConfig"), config.MachineNetworks)
		if config.Provisioning.Mode == Disabled && !hosts[i].BMC.VirtualMedia {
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
				ip, _ := netip.ParseAddr(clean(address.Value))
				if _, second := addresses.like(ip); machines.contains(ip) && !second {
					addresses = append(addresses, ip)
				}
			}
		}
	}
	return addresses
}

// chooseMasters takes the hosts that are marked as masters, then the unmarked ones, in the file's order.
func chooseMasters(list yamlField, hosts []Host, wantedMasters, wantedWorkers replicas) (masters, others []Host) {
	freeHosts := 0
	for _, role := range []Role{Master, Worker, ""} {
		for _, host := range hosts {
			switch {
			case host.Role != role:
			case role != Worker && len(masters) < wantedMasters.count:
				host.Role = Master
				masters = append(masters, host)
			case role == Master:
				others = append(others, host)
			default:
				host.Role = Worker
				others = append(others, host)
				freeHosts++
			}
		}
	}
	switch {
	case len(masters) < wantedMasters.count:
		list.problems.addf(list.path, "too few hosts: %s is %d, and only %d can be masters",
			wantedMasters.field.path, wantedMasters.count, len(masters))
	// A file that asks for no number of workers may be meant for masters alone. The MachineSet warns.
	case wantedWorkers.field.isSet() && freeHosts < wantedWorkers.count:
		list.problems.addf(list.path, "too few hosts: %s is %d, and only %d can be workers",
			wantedWorkers.field.path, wantedWorkers.count, freeHosts)
	}
	return masters, others
}
