package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

func names(hosts []Host) (all []string) {
	for _, host := range hosts {
		all = append(all, host.Name+":"+string(host.Role))
	}
	return all
}

func TestInstallConfigHasTheInstallersDefaults(t *testing.T) {
	config := mustParse(t, sample)
	equal(t, "cluster", fmt.Sprint(config.Domain(), " ", config.Platform, " ", config.LoadBalancer, config.MachineNetworks, config.APIVIPs, config.IngressVIPs),
		"ostest.example.com BareMetal OpenShiftManagedDefault[192.0.2.0/24 2001:db8::/64] [192.0.2.5 2001:db8::5] [192.0.2.4 2001:db8::4]")
	equal(t, "provisioning", fmt.Sprint(config.Provisioning), "{Managed 172.22.0.0/24 172.22.0.2 172.22.0.3 172.22.0.10,172.22.0.254}")
	equal(t, "masters", names(config.Masters), []string{"master-b:master", "master-a:master", "unmarked:master"})
	equal(t, "workers", names(config.Workers), []string{"worker-0:worker"})
	equal(t, "default boot mode", config.Masters[1].BootMode, hardware.UEFI)
	equal(t, "default disk", config.Masters[1].RootDeviceHints, hardware.RootDeviceHints{DeviceName: "/dev/sda"})
	equal(t, "profile's disk", config.Masters[2].RootDeviceHints, hardware.RootDeviceHints{HCTL: "0:2:0:0"})
	equal(t, "static addresses", fmt.Sprint(config.Masters[0].Addresses), "[192.0.2.20]")
	if strings.Contains(fmt.Sprintf("%+v", config), "pull-token") {
		t.Error("the result holds the pull secret")
	}
}

func TestValuesThatLookLikeNumbersKeepTheirText(t *testing.T) {
	config, spins := mustParse(t, sample), false
	equal(t, "hints", config.Masters[0].RootDeviceHints,
		hardware.RootDeviceHints{WWN: "0x5000c500a0b1c2d0", SerialNumber: "0012_3.50", MinSizeGigabytes: 120, Rotational: &spins})
	equal(t, "passwords", []string{config.Masters[0].Password, config.Masters[1].Password, config.Masters[2].Password, config.Workers[0].Password},
		[]string{"0123", "yes", " hunter2 ", "1e3"})
	if nmstate := config.Masters[0].NetworkConfig; !strings.Contains(nmstate, `description: "yes"`) || !strings.Contains(nmstate, "enabled: true") {
		t.Errorf("the nmstate lost a type:\n%s", nmstate)
	}
}

func TestHowAnInstallConfigWasSavedChangesNothing(t *testing.T) {
	want := mustParse(t, sample)
	for name, text := range map[string]string{
		"BOM and CRLF":      "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"comments":          "# top\n" + strings.ReplaceAll(sample, "\n", " # why\n"),
		"document markers":  "---\n" + sample + "---\n",
		"unknown fields":    edited(t, "    hosts:", "    later: [1]\n    later: {}\n    hosts:", "        bootMode:", "        colour: red\n        bootMode:"),
		"keys' letter case": edited(t, "baseDomain", "basedomain", "apiVIPs", "apiVips", "bootMACAddress", "bootMacAddress"),
		"values' spelling": edited(t, "example.com", "' Example.COM. '", "name: master-a", "name: Master-A", "role: master", "role: Master",
			"legacy", "LEGACY", "52:54:00:00:00:10", "52-54-00-00-00-10", "ipmi://198.51.100.20", "198.51.100.20", "Systems/1", "Systems/1/",
			"2001:db8::5", "[2001:DB8:0::5]", "rotational: false", "rotational: No", "replicas: 3", `replicas: "3"`),
		"block scalar": edited(t, "password: 0123", "password: |\n            0123"),
		"merge keys":   "shared: &login {username: admin, password: other}\n" + strings.ReplaceAll(sample, "username: admin", "<<: *login"),
	} {
		equal(t, name, mustParse(t, text), want)
	}
}

func TestOlderFieldNames(t *testing.T) {
	config := mustParse(t, edited(t,
		"  machineNetwork:\n    - cidr: 192.0.2.0/24\n    - cidr: 2001:db8::/64", "  machineCIDR: 192.0.2.0/25",
		`apiVIPs: [192.0.2.5, "2001:db8::5"]`, "apiVIP: 192.0.2.5\n    dnsVIP: 192.0.2.3\n    provisioningHostIP: 172.22.0.30",
		`ingressVIPs: [192.0.2.4, "2001:db8::4"]`, "ingressVIP: 192.0.2.4\n    provisioningDHCPExternal: true"))
	equal(t, "addresses", fmt.Sprint(config.MachineNetworks, config.APIVIPs, config.IngressVIPs, config.DNSVIP, config.Provisioning),
		"[192.0.2.0/25] [192.0.2.5] [192.0.2.4] 192.0.2.3 {Unmanaged 172.22.0.0/24 172.22.0.2 172.22.0.30 }")
}

func TestProvisioningNetworks(t *testing.T) {
	ipv6 := mustParse(t, withPlatformFields(t, "provisioningNetworkCIDR: fd00:1101::/64"))
	equal(t, "IPv6", fmt.Sprint(ipv6.Provisioning), "{Managed fd00:1101::/64 fd00:1101::2 fd00:1101::3 fd00:1101::a,fd00:1101::ffff:ffff:ffff:fffe}")

	virtualMedia := strings.NewReplacer("redfish://", "redfish-virtualmedia://", "ipmi://", "idrac-virtualmedia://")
	none := mustParse(t, virtualMedia.Replace(withPlatformFields(t, "provisioningNetwork: disabled", "clusterProvisioningIP: 192.0.2.8")))
	equal(t, "none", fmt.Sprint(none.Provisioning), "{Disabled invalid Prefix invalid IP 192.0.2.8 }")
	_, err := ParseInstallConfig(strings.ReplaceAll(withPlatformFields(t, "provisioningNetwork: Disabled"), "redfish://", "redfish-virtualmedia://"))
	blames(t, err, "platform.baremetal.hosts[0].bmc.address", "virtual media")
}

func TestChoiceOfMasters(t *testing.T) {
	config := mustParse(t, edited(t, "replicas: 3", "replicas: 1"))
	equal(t, "masters", names(config.Masters), []string{"master-b:master"})
	equal(t, "others", names(config.Workers), []string{"master-a:master", "worker-0:worker", "unmarked:worker"})

	config = mustParse(t, edited(t, "compute:\n  - name: worker\n    replicas: 1\n", "", "controlPlane:\n  replicas: 3\n", ""))
	equal(t, "default replicas", []int{len(config.Masters), config.WorkerReplicas}, []int{3, 3})
}

func TestAnArbiterIsNoWorker(t *testing.T) {
	two := edited(t, "replicas: 3", "replicas: 2")
	marked := strings.Replace(two, "hardwareProfile: dell-raid", "role: Arbiter", 1)
	for _, text := range []string{two, marked} {
		config := mustParse(t, text+"arbiter: {name: arbiter, replicas: 1}")
		equal(t, "hosts", [][]string{names(config.Masters), names(config.Arbiters), names(config.Workers)},
			[][]string{{"master-b:master", "master-a:master"}, {"unmarked:arbiter"}, {"worker-0:worker"}})
	}
	equal(t, "without the pool", names(mustParse(t, marked).Workers), []string{"unmarked:arbiter", "worker-0:worker"})
}

func TestFencingLoginsAreNeverRead(t *testing.T) {
	config := mustParse(t, edited(t, "replicas: 3", "replicas: 2\n  fencing: {credentials: [{hostName: master-a, username: u, password: fence-me}]}"))
	equal(t, "fencing", config.Fencing, true)
	equal(t, "the result has its password", strings.Contains(fmt.Sprintf("%+v", config), "fence-me"), false)
}

func TestFilesForTheAgentBasedInstaller(t *testing.T) {
	// Its machine network may be the provisioning network's default.
	agent := strings.ReplaceAll(sample[:strings.Index(sample, "    hosts:")], "192.0.2.", "172.22.0.")
	for _, hosts := range []string{"", "    hosts:", "    hosts: []"} {
		config := mustParse(t, agent+hosts)
		equal(t, "hosts and replicas", []int{len(config.Masters), len(config.Workers), config.MasterReplicas, config.WorkerReplicas}, []int{0, 0, 3, 1})
	}
	config := mustParse(t, agent+"    provisioningNetwork: Disabled\n    hosts: [{name: a, bootMACAddress: '52:54:00:00:00:01'}]")
	equal(t, "a host with no BMC", fmt.Sprint(names(config.Masters), config.Masters[0].HasBMC()), "[a:master] false")

	_, err := ParseInstallConfig(edited(t, "bmc:", "bcm:"))
	equal(t, "one host without a BMC is refused", strings.Contains(fmt.Sprint(err), "hosts[0].bmc.address: it is required"), true)
}

func TestEmptyHintsChooseNoDisk(t *testing.T) {
	for _, hints := range []string{"{}", "{deviceName: ''}"} {
		config := mustParse(t, edited(t, "hardwareProfile: dell-raid", "rootDeviceHints: "+hints))
		equal(t, hints, config.Masters[2].RootDeviceHints, hardware.RootDeviceHints{})
	}
}

func TestUserManagedBalancerMayBeAnywhere(t *testing.T) {
	config := mustParse(t, strings.NewReplacer("192.0.2.5", "203.0.113.1", "192.0.2.4", "203.0.113.1").Replace(
		withPlatformFields(t, "loadBalancer: {type: UserManaged}")))
	equal(t, "VIPs", config.APIVIPs[0], config.IngressVIPs[0])
}

func TestOpenStackInstallConfig(t *testing.T) {
	config := mustParse(t, "metadata: {name: a}\nbaseDomain: example.com\nplatform: {openstack: {cloud: lab}}")
	equal(t, "cluster", fmt.Sprintln(config.Platform, config.CloudName, config.APIVIPs, config.IngressVIPs, config.Masters),
		"OpenStack lab [10.0.0.5] [10.0.0.7] []\n")
}

func TestErrorsNameTheField(t *testing.T) {
	const metal = "platform.baremetal."
	for _, row := range []struct{ text, path, fragment string }{
		{edited(t, "192.0.2.5", "203.0.113.5"), metal + "apiVIPs[0]", "outside the machine networks"},
		{edited(t, "2001:db8::4", "2001:db8::5"), metal + "ingressVIPs[1]", "same as " + metal + "apiVIPs[1]"},
		{edited(t, `"2001:db8::5"`, "192.0.2.6"), metal + "apiVIPs[1]", "second IPv4"},
		{edited(t, "192.0.2.5, ", ""), metal + "apiVIPs[0]", "lone VIP must be IPv4"},
		{edited(t, "apiVIPs", "api"), metal + "apiVIPs", "required"},
		{edited(t, `[192.0.2.5, "2001:db8::5"]`, "192.0.2.5"), metal + "apiVIPs", "a list"},
		{withPlatformFields(t, "apiVIP: 192.0.2.6"), metal + "apiVIP", "older field"},
		{withPlatformFields(t, "dnsVIP: 192.0.2.4"), metal + "dnsVIP", "same as"},
		{edited(t, "192.0.2.0/24", "192.0.2.1/24"), "networking.machineNetwork[0].cidr", "write 192.0.2.0/24"},
		{edited(t, "name: ostest", "name: os_test"), "metadata.name", "not a DNS name"},
		{sample + "BaseDomain: example.org", "baseDomain", "twice"},
		{edited(t, "baremetal:", "aws:"), "platform", "baremetal and openstack"},
		{edited(t, "replicas: 3", "replicas: 4"), metal + "hosts", "controlPlane.replicas is 4, and only 3"},
		{edited(t, "replicas: 1", "replicas: 2"), metal + "hosts", "compute[0].replicas is 2, and only 1"},
		{edited(t, "replicas: 3", "replicas: three"), "controlPlane.replicas", "whole number"},
		{edited(t, "name: master-a", "name: MASTER-B"), metal + "hosts[3].name", "same as " + metal + "hosts[2].name"},
		{edited(t, "name: master-a", "name: 0e1f0f0e-1111-4222-8333-444455556666"), metal + "hosts[3].name", "UUID"},
		{edited(t, "52:54:00:00:00:01", "52-54-00-00-00-00"), metal + "hosts[3].bootMACAddress", "same as " + metal + "hosts[2]"},
		{edited(t, "198.51.100.11/", "198.51.100.10:443/"), metal + "hosts[3].bmc.address", "same as " + metal + "hosts[2]"},
		{edited(t, "role: master", "role: mater"), metal + "hosts[2].role", "master, worker"},
		{edited(t, "bootMode: legacy", "bootMode: UEFISecureBoot"), metal + "hosts[0].bootMode", "ipmi driver"},
		{edited(t, "dell-raid", "hp"), metal + "hosts[1].hardwareProfile", "libvirt"},
		{edited(t, "wwn: 0x5000c500a0b1c2d0", "deviceName: /dev/disk/by-id/x"), metal + "hosts[2].rootDeviceHints.deviceName", "by-path"},
		{edited(t, "hardwareProfile: dell-raid", "rootDeviceHints: {serial: x}"), metal + "hosts[1].rootDeviceHints.serial", "serialNumber"},
		{edited(t, "serialNumber:", "serialNumer:"), metal + "hosts[2].rootDeviceHints.serialNumer", "serialNumber"},
		{edited(t, "rootDeviceHints:", "root_device_hint:"), metal + "hosts[2].root_device_hint", "write rootDeviceHints"},
		{edited(t, "hardwareProfile: dell-raid", "rootDeviceHints:\n        deviceName: /dev/sdb"), metal + "hosts[1].deviceName", "indent"},
		{sample + "arbiter: {replicas: 1}", metal + "hosts", "arbiter.replicas is 1, and only 0"},
		{sample + "arbiter: {name: arbiter}", "arbiter.replicas", "at least 1"},
		{sample + "cpuPartitioningMode: All", "cpuPartitioningMode", "AllNodes"},
		{withPlatformFields(t, "dnsRecordsType: External"), metal + "dnsRecordsType", metal + "loadBalancer.type to be UserManaged"},
		{edited(t, "password: 1e3", "password: #hunter2"), metal + "hosts[0].bmc.password", "quote"},
		{edited(t, "password: 1e3", "password: !hunter2 x"), metal + "hosts[0].bmc.password", "quotes"},
		{edited(t, "password: 1e3", "password: [hunter2]"), metal + "hosts[0].bmc.password", "quotes"},
		{withPlatformFields(t, "provisioningNetworkCIDR: 192.0.0.0/16"), metal + "provisioningNetworkCIDR", "overlaps"},
		{withPlatformFields(t, "provisioningNetworkCIDR: fd00::/48"), metal + "provisioningNetworkCIDR", "/64"},
		{withPlatformFields(t, "bootstrapProvisioningIP: 172.22.0.10"), metal + "bootstrapProvisioningIP", "DHCP range"},
		{withPlatformFields(t, "clusterProvisioningIP: 172.22.0.2"), metal + "clusterProvisioningIP", "same as"},
		{withPlatformFields(t, "clusterProvisioningIP: 172.23.0.2"), metal + "clusterProvisioningIP", "outside the provisioning network"},
		{withPlatformFields(t, "provisioningDHCPRange: 172.22.0.9, 172.22.1.9"), metal + "provisioningDHCPRange", "not inside"},
		{withPlatformFields(t, "clusterOSImage: https://u:hunter2@localhost/os.qcow2"), metal + "clusterOSImage", "sha256"},
	} {
		_, err := ParseInstallConfig(row.text)
		if blames(t, err, row.path, row.fragment); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error gives a password away: %v", err)
		}
	}
}

func TestUnreadableInstallConfigs(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for level := 1; level < 12; level++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d, ", level-1), 10))
	}
	for fragment, texts := range map[string][]string{
		"empty":                  {"", "# nothing\n"},
		"not its name":           {"install-config.yaml"},
		"line 2":                 {"a:\n\tb: c"},
		"second YAML document":   {sample + "---\na: b"},
		"put it in quotes":       {edited(t, "1e3", "*hunter2")},
		"limit of 4 MiB":         {sample + strings.Repeat("#", maxYAMLBytes)},
		"limit of 64 levels":     {"a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "a: &a [*a]", "a: &a {<<: *a}"},
		"limit of 500000 values": {laughs, "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 20) + "]"},
	} {
		for _, text := range texts {
			if _, err := ParseInstallConfig(text); !strings.Contains(fmt.Sprint(err), fragment) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%.40q: got the error %v, want one with %q", text, err, fragment)
			}
		}
	}
}

func FuzzParseInstallConfig(f *testing.F) {
	f.Add(sample)
	f.Add("metadata: &m {name: a}\nbaseDomain: b\nplatform: {openstack: {<<: [*m], apiVIP: 10.0.0.9}}")
	f.Fuzz(func(t *testing.T, text string) {
		config, err := ParseInstallConfig(text)
		if err != nil {
			return
		}
		if len(config.APIVIPs) == 0 || !dnsName.MatchString(config.Domain()) || (len(config.Masters) == 0 && slices.ContainsFunc(config.Workers, Host.HasBMC)) {
			t.Errorf("accepted %+v", config)
		}
	})
}
