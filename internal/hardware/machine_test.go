package hardware

import "testing"

func TestOneBMCIsRecognisedInAnySpelling(t *testing.T) {
	type info = map[string]string
	locate := func(keys info) BMCLocation { return LocateBMC(func(key string) string { return keys[key] }) }
	const one, two = "/redfish/v1/Systems/1", "/redfish/v1/Systems/2"
	for name, row := range map[string]struct {
		a, b info
		same bool
	}{
		"IPMI and Redfish":   {info{"ipmi_address": "192.0.2.1", "ipmi_port": "623"}, info{"redfish_address": "https://192.0.2.1:443", "redfish_system_id": one}, true},
		"case and a dot":     {info{"redfish_address": "https://BMC.example.com./"}, info{"ilo_address": " bmc.example.com"}, true},
		"IPv6":               {info{"ipmi_address": "2001:DB8:0::2"}, info{"redfish_address": "https://[2001:db8::2]"}, true},
		"a trailing slash":   {info{"redfish_address": "bmc", "redfish_system_id": one + "/"}, info{"redfish_address": "bmc", "redfish_system_id": one}, true},
		"two systems":        {info{"redfish_address": "bmc", "redfish_system_id": one}, info{"redfish_address": "bmc", "redfish_system_id": two}, false},
		"two ports":          {info{"ipmi_address": "192.0.2.1", "ipmi_port": "6230"}, info{"ipmi_address": "192.0.2.1", "ipmi_port": "6231"}, false},
		"two bridged blades": {info{"ipmi_address": "bmc", "ipmi_target_address": "0x82"}, info{"ipmi_address": "bmc", "ipmi_target_address": "0x84"}, false},
		"a doubled slash":    {info{"redfish_address": "http://bmc:80", "redfish_system_id": "/" + one}, info{"redfish_address": "bmc", "redfish_system_id": one}, true},
		"a chassis, a blade": {info{"ipmi_address": "bmc"}, info{"ipmi_address": "bmc", "ipmi_target_address": "0x84"}, false},
		"two cartridges": {
			info{"ipmi_address": "bmc", "ipmi_transit_address": "0x82", "ipmi_target_address": "0x72"},
			info{"ipmi_address": "bmc", "ipmi_transit_address": "0x84", "ipmi_target_address": "0x72"}, false,
		},
		"two hosts": {info{"ipmi_address": "192.0.2.1"}, info{"ipmi_address": "192.0.2.10"}, false},
	} {
		if a, b := locate(row.a), locate(row.b); a.Is(b) != row.same || a.Differs(b) == row.same {
			t.Errorf("%s: %v and %v are the same: %t", name, a, b, a.Is(b))
		}
	}
	if none := locate(nil); none.Is(none) || none.Differs(locate(info{"ipmi_address": "bmc"})) {
		t.Error("an unknown BMC was compared")
	}
}

func TestMachinesShareABMCOrAMAC(t *testing.T) {
	const mac = "52:54:00:00:00:01"
	before := Machine{BMC: BMCLocation{Host: "old"}, MACs: []string{mac}}
	newBoard := Machine{BMC: BMCLocation{Host: "new"}, MACs: []string{mac}}
	if got := newBoard.Shared(before); got != "MAC "+mac {
		t.Errorf("they share %q", got)
	}
	if added := newBoard.Without(before); added.String() != "BMC new" || added.Shared(before) != "" || !before.Without(before).IsUnknown() {
		t.Errorf("the new board adds %v", added)
	}
}
