package hardware

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Machine identifies a physical host, whatever its node is called.
type Machine struct {
	BMC  BMCLocation
	MACs []string // As from ParseMAC.
}

// BMCLocation is where a machine's BMC listens. The zero value is an unknown one.
type BMCLocation struct {
	// Host includes the port only if that is not a standard one, so that IPMI and Redfish on one BMC give the same
	// location.
	Host string `json:"host,omitempty"`
	// System picks one of several machines behind the BMC.
	System string `json:"system,omitempty"`
}

// bmcPrefixes start the keys of driver_info that locate a BMC.
var bmcPrefixes = []string{"redfish", "ipmi", "drac", "ilo", "irmc", "ibmc"}

var standardPorts = []string{"", "80", "443", "623"}

// LocateBMC reads a BMC's location from the keys of a node's driver_info.
func LocateBMC(driverInfo func(key string) string) BMCLocation {
	for _, prefix := range bmcPrefixes {
		host, port := SplitBMCAddress(driverInfo(prefix + "_address"))
		if host == "" {
			continue
		}
		if port = cmp.Or(port, driverInfo(prefix+"_port"), driverInfo("client_port")); !slices.Contains(standardPorts, port) {
			host = net.JoinHostPort(host, port)
		}
		bridge := path.Join(driverInfo("ipmi_transit_channel"), driverInfo("ipmi_transit_address"), driverInfo("ipmi_target_channel"), driverInfo("ipmi_target_address"))
		system := path.Clean("/" + usertext.Trim(cmp.Or(driverInfo("redfish_system_id"), bridge)))
		return BMCLocation{Host: host, System: strings.ToLower(system[1:])}
	}
	return BMCLocation{}
}

// SplitBMCAddress takes a URL, HOST:PORT or a bare host.
func SplitBMCAddress(address string) (host, port string) {
	host = strings.ToLower(usertext.Trim(address))
	if _, err := netip.ParseAddr(host); err != nil {
		if !strings.Contains(host, "://") {
			host = "//" + host
		}
		parsed, err := url.Parse(host)
		if err != nil {
			return "", ""
		}
		host, port = parsed.Hostname(), parsed.Port()
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		host = ip.Unmap().String()
	}
	return strings.TrimSuffix(host, "."), port
}

// Is reports whether both locations are known and lead to one machine. Ironic
// accepts a location without a Redfish system only where the BMC has just one.
func (l BMCLocation) Is(other BMCLocation) bool {
	return l.Host != "" && l.Host == other.Host && (l.System == other.System || l.mayBe(other) || other.mayBe(l))
}

// mayBe is false for a machine behind an IPMI bridge, which is never the BMC's own.
func (l BMCLocation) mayBe(other BMCLocation) bool {
	return l.System == "" && strings.Contains(other.System, "systems/")
}

// Differs reports whether both locations are known and lead to two machines.
func (l BMCLocation) Differs(other BMCLocation) bool {
	return l.Host != "" && other.Host != "" && !l.Is(other)
}

func (l BMCLocation) String() string { return strings.TrimSuffix(l.Host+"/"+l.System, "/") }

// Shared returns what two machines have in common, such as "MAC 52:54:00:00:00:01", or "".
func (m Machine) Shared(other Machine) string {
	if m.BMC.Is(other.BMC) {
		return "BMC " + m.BMC.String()
	}
	for _, mac := range m.MACs {
		if slices.Contains(other.MACs, mac) {
			return "MAC " + mac
		}
	}
	return ""
}

// Without returns the BMC and the MACs that an earlier description did not have.
func (m Machine) Without(earlier Machine) Machine {
	if m.BMC.Is(earlier.BMC) {
		m.BMC = BMCLocation{}
	}
	m.MACs = slices.DeleteFunc(slices.Clone(m.MACs), func(mac string) bool { return slices.Contains(earlier.MACs, mac) })
	return m
}

// IsUnknown reports whether nothing identifies the machine.
func (m Machine) IsUnknown() bool { return m.BMC.Host == "" && len(m.MACs) == 0 }

func (m Machine) String() string {
	var parts []string
	if m.BMC.Host != "" {
		parts = append(parts, "BMC "+m.BMC.String())
	}
	if len(m.MACs) > 0 {
		parts = append(parts, "MAC "+strings.Join(m.MACs, ", "))
	}
	return cmp.Or(strings.Join(parts, ", "), "no BMC or MAC")
}

// SimulatedDriver is Ironic's driver for tests. It reaches no machine, whatever BMC its node names.
const SimulatedDriver = "fake-hardware"
