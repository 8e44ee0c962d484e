package fakeironic

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

const (
	fakeHardware       = "fake-hardware"
	fakeInterface text = "fake"
	autodetect    text = "autodetect"
)

// interfaces maps a kind of interface to its implementations, the default first.
type interfaces map[string][]text

// genericInterfaces follow those of every hardware type.
var genericInterfaces = interfaces{
	"bios":       {"no-bios"},
	"boot":       {"ipxe", "pxe"},
	"console":    {"no-console"},
	"deploy":     {"direct", "ramdisk", "custom-agent", "ansible", "anaconda", autodetect},
	"firmware":   {"no-firmware"},
	"inspect":    {"inspector", "agent", "no-inspect"},
	"management": {"noop"},
	"network":    {"noop", "flat", "neutron"},
	"power":      {},
	"raid":       {"no-raid", "agent"},
	"rescue":     {"no-rescue", "agent"},
	"storage":    {"noop"},
	"vendor":     {"no-vendor"},
}

var interfaceKinds = slices.Sorted(maps.Keys(genericInterfaces))

var hardwareTypes = map[string]interfaces{
	fakeHardware: implementing(fakeInterface, "bios boot console deploy firmware inspect management power raid rescue vendor", nil),
	"ipmi":       implementing("ipmitool", "management power vendor", nil),
	"redfish": implementing("redfish", "bios firmware inspect management power raid vendor",
		interfaces{"boot": {"ipxe", "redfish-virtual-media", "redfish-https"}}),
	"idrac": implementing("idrac-wsman", "bios inspect management power raid vendor", interfaces{
		"boot": {"ipxe", "idrac-redfish-virtual-media"}, "firmware": {"no-firmware", "redfish"},
		"bios": {"idrac-redfish"}, "inspect": {"idrac", "idrac-redfish"}, "management": {"idrac", "idrac-redfish"},
		"power": {"idrac", "idrac-redfish"}, "raid": {"idrac", "idrac-redfish"}, "vendor": {"idrac", "idrac-redfish"},
	}),
	"ilo": implementing("ilo", "bios inspect management power vendor",
		interfaces{"boot": {"ilo-virtual-media", "ilo-pxe", "ilo-ipxe"}}),
	"ilo5": implementing("ilo", "bios inspect power vendor",
		interfaces{"boot": {"ilo-virtual-media", "ilo-pxe", "ilo-ipxe"}, "management": {"ilo5"}, "raid": {"ilo5"}}),
	"irmc": implementing("irmc", "bios inspect management power raid",
		interfaces{"boot": {"irmc-virtual-media", "irmc-pxe"}, "power": {"ipmitool"}}),
	"ibmc":              implementing("ibmc", "management power raid vendor", nil),
	"manual-management": implementing(fakeInterface, "power", interfaces{"management": {"noop", "fake"}}),
}

// implementing makes name the default for the listed kinds, ahead of others.
func implementing(name text, kinds string, others interfaces) interfaces {
	own := interfaces{}
	maps.Copy(own, others)
	for kind := range strings.FieldsSeq(kinds) {
		own[kind] = append([]text{name}, own[kind]...)
	}
	return own
}

func enabledInterfaces(driver, kind string) []text {
	own, known := hardwareTypes[driver]
	if !known {
		own = hardwareTypes[fakeHardware]
	}
	all := slices.Concat(own[kind], genericInterfaces[kind])
	if driver == fakeHardware {
		// Ironic's fake-hardware takes any implementation that is enabled.
		for _, other := range slices.Sorted(maps.Keys(hardwareTypes)) {
			all = append(all, hardwareTypes[other][kind]...)
		}
	}
	var enabled []text
	for _, name := range all {
		if !slices.Contains(enabled, name) {
			enabled = append(enabled, name)
		}
	}
	return enabled
}

// settleInterfaces gives unset interfaces their defaults and checks the others.
func settleInterfaces(n *node) error {
	for _, kind := range interfaceKinds {
		enabled, chosen := enabledInterfaces(string(n.Driver), kind), n.interfaceOf(kind)
		switch {
		case chosen == "":
			n.setInterface(kind, enabled[0])
		case slices.Contains(enabled, chosen):
		case slices.Contains(enabledInterfaces(fakeHardware, kind), chosen):
			return badRequest("%s interface implementation '%s' is not supported by hardware type %s.", kind, chosen, n.Driver)
		default:
			return badRequest("Could not find the following interface in the 'ironic.hardware.interfaces.%s' entrypoint: %s. Valid interfaces are %v.", kind, chosen, enabled)
		}
	}
	return nil
}

func (n *node) checkSupports(kind string) error {
	if strings.HasPrefix(string(n.interfaceOf(kind)), "no-") {
		return badRequest("Driver %s does not support %s (disabled or not implemented).", n.Driver, kind)
	}
	return nil
}

// checkConductor fails with status if no conductor has the node's driver. Ironic's choice of
// status depends on the endpoint.
func (s *Server) checkConductor(n *node, status int) error {
	if len(s.drivers) == 0 {
		return failure(http.StatusServiceUnavailable, "Resource temporarily unavailable, please retry.")
	}
	if !slices.Contains(s.drivers, string(n.Driver)) {
		return failure(status, `No valid host was found. Reason: No conductor service registered which supports driver %s for conductor group %q.`, n.Driver, n.ConductorGroup)
	}
	return nil
}

func viewDriver(r *request, name string, detail bool) object {
	view := object{"name": name, "hosts": []string{conductorHost}, "links": links(r, "drivers/"+name)}
	if r.version < 30 {
		return view
	}
	view["type"] = "dynamic"
	for _, kind := range interfaceKinds {
		// Drivers show the interfaces of 1.31 one version before nodes do.
		if since := nodeSchema.fields[kind+"_interface"].since; detail && (since <= 31 || since <= r.version) {
			enabled := enabledInterfaces(name, kind)
			view["default_"+kind+"_interface"], view["enabled_"+kind+"_interfaces"] = enabled[0], enabled
		}
	}
	return view
}

func (s *Server) listDrivers(r *request) (any, error) {
	if r.URL.Query().Has("detail") && r.version < 30 {
		return nil, tooNew(30)
	}
	views := []object{}
	for _, name := range s.drivers {
		views = append(views, viewDriver(r, name, queryFlag(r, "detail")))
	}
	return object{"drivers": views}, nil
}

func (s *Server) getDriver(r *request) (any, error) {
	name := r.PathValue("driver")
	if !slices.Contains(s.drivers, name) {
		return nil, failure(http.StatusNotFound, "Could not find the following driver(s) or hardware type(s): %s.", name)
	}
	return viewDriver(r, name, true), nil
}
