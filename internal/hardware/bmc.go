package hardware

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// BMC is what a BMC address says about a node.
type BMC struct {
	// Address is the address in its full form, with a scheme and no trailing slash.
	Address string
	Driver  string
	// Interfaces is keyed by kind, such as "boot". A missing kind is left to Ironic's default.
	Interfaces map[string]string
	// DriverInfo locates the BMC. It holds no credentials.
	DriverInfo map[string]string
	// UsernameKeys and PasswordKeys are the driver_info keys that take the credentials.
	UsernameKeys, PasswordKeys []string
	// VerifyCAKey is the driver_info key that turns certificate verification off.
	VerifyCAKey string
	// NeedsMAC says that the node needs a port, given or found by inspection, to boot.
	NeedsMAC bool
	// SecureBoot says that the driver can turn UEFI secure boot on.
	SecureBoot bool
	// VirtualMedia says that the host boots with no provisioning network.
	VirtualMedia bool
	// Doubt, if set, is a warning that says why the address may not work.
	Doubt string
	// Removal is set if Ironic has dropped the scheme's driver.
	Removal *Removal
}

// ParseBMC reads a BMC address such as redfish://192.0.2.10/redfish/v1/Systems/1.
// An address with no scheme means IPMI. Errors never repeat the address, which
// may hold a password by mistake.
func ParseBMC(address string) (BMC, error) {
	at, err := parseBMCAddress(address)
	if err != nil {
		return BMC{}, err
	}
	kind, known := bmcSchemes[at.scheme]
	if !known {
		return BMC{}, fmt.Errorf("unknown BMC scheme %q: use one of %s",
			at.scheme, strings.Join(slices.Sorted(maps.Keys(bmcSchemes)), ", "))
	}
	if at.transport != "" && !slices.Contains(kind.protocol.transports, at.transport) {
		return BMC{}, fmt.Errorf("BMC scheme %q does not take +%s: write %s", at.scheme, at.transport,
			strings.Join(append([]string{at.scheme}, kind.protocol.transports...), " or "+at.scheme+"+"))
	}
	for name := range at.query {
		if !slices.Contains(kind.protocol.parameters, name) {
			return BMC{}, errBMCQuery
		}
	}
	driverInfo, err := kind.protocol.locate(at)
	if err != nil {
		return BMC{}, err
	}

	bmc := BMC{
		Address:      at.String(),
		Driver:       kind.driver,
		Interfaces:   maps.Clone(kind.interfaces),
		DriverInfo:   driverInfo,
		VerifyCAKey:  kind.protocol.prefixes[0] + "_verify_ca",
		NeedsMAC:     kind.needsMAC,
		SecureBoot:   kind.secureBoot,
		VirtualMedia: kind.virtualMedia,
		Removal:      removals[at.scheme],
	}
	if id := driverInfo["redfish_system_id"]; id != "" && !redfishSystem.MatchString(id) {
		bmc.Doubt = "Its path must name a system, as /redfish/v1/Systems/1 does. With no path, Ironic takes the BMC's only system."
	}
	for _, prefix := range kind.protocol.prefixes {
		bmc.UsernameKeys = append(bmc.UsernameKeys, prefix+"_username")
		bmc.PasswordKeys = append(bmc.PasswordKeys, prefix+"_password")
	}
	return bmc, nil
}
