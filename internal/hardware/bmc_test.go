package hardware

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func wantError(t *testing.T, input string, err error, fragment string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), fragment) {
		t.Errorf("%.80q: error %v, want one with %q", input, err, fragment)
	}
}

func TestParseBMCSchemes(t *testing.T) {
	const idrac = "bios:idrac-redfish,boot:%,firmware:redfish,management:idrac-redfish,power:idrac-redfish,raid:idrac-redfish,vendor:idrac-redfish"
	type row struct{ Driver, Interfaces, Passwords, Flags string }
	want := map[string]row{
		"ipmi":                 {"ipmi", "boot:ipxe,raid:no-raid", "ipmi_password", ""},
		"libvirt":              {"ipmi", "boot:ipxe,raid:no-raid", "ipmi_password", "mac"},
		"redfish":              {"redfish", "boot:ipxe,firmware:redfish,raid:redfish", "redfish_password", "mac secure"},
		"ilo5-redfish":         {"redfish", "boot:ipxe,firmware:redfish,raid:redfish", "redfish_password", "mac secure"},
		"redfish-virtualmedia": {"redfish", "boot:redfish-virtual-media,firmware:redfish,raid:redfish", "redfish_password", "mac media secure"},
		"ilo5-virtualmedia":    {"redfish", "boot:redfish-virtual-media,firmware:redfish,raid:redfish", "redfish_password", "mac media secure"},
		"redfish-uefihttp":     {"redfish", "boot:redfish-https,firmware:redfish,raid:redfish", "redfish_password", "mac media secure"},
		"idrac-redfish":        {"idrac", strings.Replace(idrac, "%", "ipxe", 1), "redfish_password", "mac secure"},
		"idrac-virtualmedia":   {"idrac", strings.Replace(idrac, "%", "idrac-redfish-virtual-media", 1), "redfish_password", "mac media secure"},
		"idrac":                {"idrac", "boot:ipxe,raid:idrac-wsman", "drac_password", ""},
		"ibmc":                 {"ibmc", "boot:ipxe,management:ibmc,power:ibmc,raid:no-raid", "ibmc_password", "mac"},
		"ilo4":                 {"ilo", "boot:ilo-ipxe,raid:no-raid", "ilo_password", "mac secure"},
		"ilo4-virtualmedia":    {"ilo", "boot:ilo-virtual-media,raid:no-raid", "ilo_password", "mac media secure"},
		"ilo5":                 {"ilo5", "boot:ilo-ipxe,raid:ilo5", "ilo_password", "mac secure"},
		"irmc":                 {"irmc", "boot:ipxe,power:ipmitool,raid:irmc", "irmc_password ipmi_password", "mac secure"},
	}

	got := map[string]row{}
	for scheme := range bmcSchemes {
		bmc, err := ParseBMC(scheme + "://192.0.2.10")
		if err != nil {
			t.Fatalf("%s: %v", scheme, err)
		}
		flags := map[string]bool{"mac": bmc.NeedsMAC, "secure": bmc.SecureBoot, "media": bmc.VirtualMedia}
		maps.DeleteFunc(flags, func(_ string, set bool) bool { return !set })
		got[scheme] = row{
			bmc.Driver, FormatCapabilities(bmc.Interfaces),
			strings.Join(bmc.PasswordKeys, " "), strings.Join(slices.Sorted(maps.Keys(flags)), " "),
		}
		prefix := strings.TrimSuffix(bmc.PasswordKeys[0], "password")
		if bmc.UsernameKeys[0] != prefix+"username" || bmc.VerifyCAKey != prefix+"verify_ca" {
			t.Errorf("%s: keys %v and %s do not start with %s", scheme, bmc.UsernameKeys, bmc.VerifyCAKey, prefix)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func ipmiInfo(host, port, level string) map[string]string {
	return map[string]string{"ipmi_address": host, "ipmi_port": port, "ipmi_priv_level": level}
}

var bmcLocations = map[string]map[string]string{
	"192.0.2.10":                            ipmiInfo("192.0.2.10", "623", "ADMINISTRATOR"),
	"bmc-0:6230":                            ipmiInfo("bmc-0", "6230", "ADMINISTRATOR"),
	"idrac:6230":                            ipmiInfo("idrac", "6230", "ADMINISTRATOR"),
	"ipmi:bmc.example.com":                  ipmiInfo("bmc.example.com", "623", "ADMINISTRATOR"),
	"2001:db8::2":                           ipmiInfo("2001:db8::2", "623", "ADMINISTRATOR"),
	"fd00::2":                               ipmiInfo("fd00::2", "623", "ADMINISTRATOR"),
	"ipmi://[2001:DB8::2]:6230":             ipmiInfo("2001:db8::2", "6230", "ADMINISTRATOR"),
	" IPMI://BMC/?privilegeLevel=user\r\n":  ipmiInfo("bmc", "623", "USER"),
	"redfish://bmc/redfish/v1/":             {"redfish_address": "https://bmc"},
	"redfish://2001:db8::2":                 {"redfish_address": "https://[2001:db8::2]"},
	"redfish+http://[::1]:8000/Systems/A1/": {"redfish_address": "http://[::1]:8000", "redfish_system_id": "/Systems/A1"},
	"idrac://bmc":                           {"drac_address": "bmc"},
	"idrac+http://bmc:81/wsman":             {"drac_address": "bmc", "drac_protocol": "http", "drac_port": "81", "drac_path": "/wsman"},
	"ibmc://[::1]:443/Systems/1":            {"ibmc_address": "https://[::1]:443/Systems/1"},
	"ilo5+https://[::1]:8443":               {"ilo_address": "::1", "client_port": "8443"},
	"irmc://bmc:443":                        {"irmc_address": "bmc", "irmc_port": "443", "ipmi_address": "bmc"},
}

func TestParseBMCDriverInfo(t *testing.T) {
	for address, want := range bmcLocations {
		bmc, err := ParseBMC(address)
		if diff := cmp.Diff(want, bmc.DriverInfo); err != nil || diff != "" {
			t.Errorf("%q: error %v, diff %s", address, err, diff)
		}
	}
}

func TestParseBMCGivesTheFullAddress(t *testing.T) {
	for address, want := range map[string]string{
		"bmc-0:6230":                            "ipmi://bmc-0:6230",
		"2001:DB8::2":                           "ipmi://[2001:db8::2]",
		" IPMI://BMC/?privilegeLevel=user\r\n":  "ipmi://bmc?privilegelevel=USER",
		"Redfish+HTTP://[::1]:8000/Systems/A1/": "redfish+http://[::1]:8000/Systems/A1",
	} {
		if bmc, err := ParseBMC(address); err != nil || bmc.Address != want {
			t.Errorf("%q gives %q and error %v, want %q", address, bmc.Address, err, want)
		}
	}
}

func TestParseBMCRefuses(t *testing.T) {
	for address, fragment := range map[string]string{
		"":                                  "empty",
		"redfish://":                        "no host",
		"redfish://admin:hunter2@bmc":       "credentials",
		"redfish://admin:hunter2#/?@bmc":    "credentials",
		"redfish://bmc?password=hunter2":    "only query",
		"admin:hunter2":                     "port",
		"ipmi://bmc:65536":                  "port",
		"ipmi://192.0.2.300":                "neither an IP address",
		"ipmi://[fe80::1%eth0]":             "neither an IP address",
		"ipmi://bmc?privilegelevel=hunter2": "OPERATOR",
		"https://bmc":                       "redfish-virtualmedia",
		"ilo4+http://bmc":                   "write ilo4 or ilo4+https",
		"ipmi://my bmc":                     "space",
		strings.Repeat("a", 3000):           "limit of 2048",
	} {
		_, err := ParseBMC(address)
		wantError(t, address, err, fragment)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: the error gives the password away: %v", address, err)
		}
	}
}

func FuzzParseBMC(f *testing.F) {
	for address := range bmcLocations {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		bmc, err := ParseBMC(address)
		if err != nil {
			return
		}
		if bmc.DriverInfo[strings.TrimSuffix(bmc.VerifyCAKey, "verify_ca")+"address"] == "" {
			t.Errorf("no address in %v", bmc.DriverInfo)
		}
		if again, err := ParseBMC(bmc.Address); err != nil || !maps.Equal(again.DriverInfo, bmc.DriverInfo) {
			t.Errorf("the full address %q gives %v and error %v, want %v", bmc.Address, again.DriverInfo, err, bmc.DriverInfo)
		}
		for key, value := range bmc.DriverInfo {
			if value == "" || strings.Contains(value, "@") {
				t.Errorf("%s is %q", key, value)
			}
		}
	})
}

func TestAddressesAsOperatorsCopyThem(t *testing.T) {
	for _, address := range []string{"ipmi://192.0.2.1:", "ipmi://[2001:db8::1]:", "192.0.2.1:"} {
		if bmc, err := ParseBMC(address); err != nil || bmc.DriverInfo["ipmi_port"] != "623" {
			t.Errorf("%s: got %v, %v", address, bmc.DriverInfo, err)
		}
	}
	for path, doubted := range map[string]bool{
		"": false, "/redfish/v1": false, "/redfish/v1/Systems/System.Embedded.1/": false, "/redfish/v1/Managers/1": true, "/redfish/v1/Systems": true,
	} {
		if bmc, err := ParseBMC("redfish://192.0.2.1" + path); err != nil || (bmc.Doubt != "") != doubted {
			t.Errorf("%q: got %q, %v", path, bmc.Doubt, err)
		}
	}
}
