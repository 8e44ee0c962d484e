package hardware

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// bmcProtocol is how a family of drivers is told where its BMC is.
type bmcProtocol struct {
	// prefixes start the driver_info keys for credentials; the first is the driver's own.
	prefixes []string
	// transports may follow the scheme after a plus sign.
	transports []string
	// parameters may appear in the query.
	parameters []string
	locate     func(bmcAddress) (map[string]string, error)
}

var (
	httpOrHTTPS = []string{"http", "https"}

	ipmi    = bmcProtocol{prefixes: []string{"ipmi"}, parameters: []string{"privilegelevel"}, locate: locateIPMI}
	redfish = bmcProtocol{prefixes: []string{"redfish"}, transports: httpOrHTTPS, locate: locateRedfish}
	drac    = bmcProtocol{prefixes: []string{"drac"}, transports: httpOrHTTPS, locate: locateDRAC}
	ibmc    = bmcProtocol{prefixes: []string{"ibmc"}, transports: httpOrHTTPS, locate: locateIBMC}
	ilo     = bmcProtocol{prefixes: []string{"ilo"}, transports: []string{"https"}, locate: locateILO}
	// An iRMC is powered over IPMI, so it takes both sets of keys.
	irmc = bmcProtocol{prefixes: []string{"irmc", "ipmi"}, locate: locateIRMC}

	redfishSystem = regexp.MustCompile(`(?i)/Systems/[^/]+$`)

	ipmiPrivilegeLevels = []string{"ADMINISTRATOR", "CALLBACK", "OPERATOR", "USER"}
)

func locateIPMI(at bmcAddress) (map[string]string, error) {
	level := cmp.Or(strings.ToUpper(at.query["privilegelevel"]), "ADMINISTRATOR")
	if !slices.Contains(ipmiPrivilegeLevels, level) {
		return nil, fmt.Errorf("the privilegelevel of the BMC address must be one of %s", strings.Join(ipmiPrivilegeLevels, ", "))
	}
	return map[string]string{"ipmi_address": at.host, "ipmi_port": cmp.Or(at.port, "623"), "ipmi_priv_level": level}, nil
}

func locateRedfish(at bmcAddress) (map[string]string, error) {
	info := map[string]string{"redfish_address": at.origin()}
	// The path of the Redfish service root names no system. Without a system ID, Ironic uses the BMC's only system.
	if at.path != "" && !strings.EqualFold(at.path, "/redfish/v1") {
		info["redfish_system_id"] = at.path
	}
	return info, nil
}

func locateDRAC(at bmcAddress) (map[string]string, error) {
	return withoutEmpty(map[string]string{
		"drac_address": at.host, "drac_protocol": at.transport, "drac_port": at.port, "drac_path": at.path,
	}), nil
}

func locateIBMC(at bmcAddress) (map[string]string, error) {
	return map[string]string{"ibmc_address": at.origin() + at.path}, nil
}

func locateILO(at bmcAddress) (map[string]string, error) {
	return withoutEmpty(map[string]string{"ilo_address": at.host, "client_port": at.port}), nil
}

func locateIRMC(at bmcAddress) (map[string]string, error) {
	return withoutEmpty(map[string]string{"irmc_address": at.host, "irmc_port": at.port, "ipmi_address": at.host}), nil
}

func withoutEmpty(values map[string]string) map[string]string {
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}
