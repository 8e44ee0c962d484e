package hardware

// bmcScheme is the driver and the interfaces that a scheme selects.
type bmcScheme struct {
	driver     string
	protocol   bmcProtocol
	interfaces map[string]string

	needsMAC, secureBoot, virtualMedia bool
}

// bmcSchemes holds the schemes of OpenShift's install-config and Metal3's BareMetalHost.
var bmcSchemes = map[string]bmcScheme{
	"ipmi":    {driver: "ipmi", protocol: ipmi, interfaces: bootAndRAID("ipxe", "no-raid")},
	"libvirt": {driver: "ipmi", protocol: ipmi, interfaces: bootAndRAID("ipxe", "no-raid"), needsMAC: true},

	"redfish":              redfishScheme("ipxe"),
	"redfish-virtualmedia": redfishScheme("redfish-virtual-media"),
	"redfish-uefihttp":     redfishScheme("redfish-https"),
	"ilo5-redfish":         redfishScheme("ipxe"),
	"ilo5-virtualmedia":    redfishScheme("redfish-virtual-media"),

	"idrac":              {driver: "idrac", protocol: drac, interfaces: bootAndRAID("ipxe", "idrac-wsman")},
	"idrac-redfish":      idracRedfishScheme("ipxe"),
	"idrac-virtualmedia": idracRedfishScheme("idrac-redfish-virtual-media"),

	"ilo4": {driver: "ilo", protocol: ilo, interfaces: bootAndRAID("ilo-ipxe", "no-raid"), needsMAC: true, secureBoot: true},
	"ilo5": {driver: "ilo5", protocol: ilo, interfaces: bootAndRAID("ilo-ipxe", "ilo5"), needsMAC: true, secureBoot: true},
	"ilo4-virtualmedia": {
		driver: "ilo", protocol: ilo, needsMAC: true, secureBoot: true, virtualMedia: true,
		interfaces: bootAndRAID("ilo-virtual-media", "no-raid"),
	},

	"ibmc": {
		driver: "ibmc", protocol: ibmc, needsMAC: true,
		interfaces: map[string]string{"boot": "ipxe", "management": "ibmc", "power": "ibmc", "raid": "no-raid"},
	},
	"irmc": {
		driver: "irmc", protocol: irmc, needsMAC: true, secureBoot: true,
		interfaces: map[string]string{"boot": "ipxe", "power": "ipmitool", "raid": "irmc"},
	},
}

func bootAndRAID(boot, raid string) map[string]string {
	return map[string]string{"boot": boot, "raid": raid}
}

func redfishScheme(boot string) bmcScheme {
	return bmcScheme{
		driver: "redfish", protocol: redfish, needsMAC: true, secureBoot: true, virtualMedia: boot != "ipxe",
		interfaces: map[string]string{"boot": boot, "raid": "redfish", "firmware": "redfish"},
	}
}

func idracRedfishScheme(boot string) bmcScheme {
	scheme := redfishScheme(boot)
	scheme.driver = "idrac"
	for _, kind := range []string{"bios", "management", "power", "raid", "vendor"} {
		scheme.interfaces[kind] = "idrac-redfish"
	}
	return scheme
}
