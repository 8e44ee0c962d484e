package hardware

import (
	"encoding/json"
	"strings"
	"testing"
)

const bondedHost = `{
  "interfaces": {"a": {"mac": "52-54-00-AB-CD-01"}, "b": {"mac": "52:54:00:ab:cd:02"}, "c": {"mac": "52:54:00:ab:cd:03", "dhcp4": true}},
  "bonds": {"bond0": {"interfaces": ["b", "a"], "mode": "802.3AD", "mtu": "9000"}},
  "vlans": {"v": {"link": "bond0", "id": 10, "addresses": [" 192.0.2.10/24", "2001:DB8::10/64"],
    "routes": [{"to": "Default", "via": "192.0.2.1"}, {"to": "2001:db8:1::1/48", "via": "fe80::1"}]}},
  "dns": ["192.0.2.53"]
}`

// A changed byte would plan a reimage of every host that uses the function.
func TestNetworkDataIsTheSameInEveryRelease(t *testing.T) {
	want := `{"links":[{"id":"a","type":"phy","ethernet_mac_address":"52:54:00:ab:cd:01"},{"id":"b","type":"phy","ethernet_mac_address":"52:54:00:ab:cd:02"},` +
		`{"id":"c","type":"phy","ethernet_mac_address":"52:54:00:ab:cd:03"},` +
		`{"id":"bond0","type":"bond","ethernet_mac_address":"52:54:00:ab:cd:02","mtu":9000,"bond_links":["b","a"],"bond_mode":"802.3ad","bond_miimon":100},` +
		`{"id":"v","type":"vlan","vlan_link":"bond0","vlan_id":10,"vlan_mac_address":"52:54:00:ab:cd:02"}],` +
		`"networks":[{"id":"c-0","network_id":"c-0","link":"c","type":"ipv4_dhcp"},` +
		`{"id":"v-0","network_id":"v-0","link":"v","type":"ipv4","ip_address":"192.0.2.10","netmask":"255.255.255.0",` +
		`"routes":[{"network":"0.0.0.0","netmask":"0.0.0.0","gateway":"192.0.2.1"}]},` +
		`{"id":"v-1","network_id":"v-1","link":"v","type":"ipv6","ip_address":"2001:db8::10","netmask":"ffff:ffff:ffff:ffff::",` +
		`"routes":[{"network":"2001:db8:1::","netmask":"ffff:ffff:ffff::","gateway":"fe80::1"}]}],` +
		`"services":[{"type":"dns","address":"192.0.2.53"}]}`
	if got, err := NetworkData([]byte(bondedHost)); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadNetworkNamesItsPlace(t *testing.T) {
	for want, edit := range map[string][2]string{
		`unknown field "adresses"`:                {"addresses", "adresses"},
		"interfaces.b: another interface has":     {"cd:02", "cd:01"},
		"interfaces.c: \"52:54:00:ab:cd\" is not": {":cd:03", ":cd"},
		`bonds.bond0: "c" must be a key`:          {`["b", "a"]`, `["b", "c"]`},
		`bonds.bond0: "b" must be a key`:          {`["b", "a"]`, `["b", "b"]`},
		"bonds.bond0: it needs interfaces":        {"802.3AD", "lacp"},
		"bonds.bond0: its mtu must be":            {"9000", "90000"},
		`vlans.v: its link "bond1"`:               {`"link": "bond0"`, `"link": "bond1"`},
		"vlans.v: its id must be":                 {`"id": 10`, `"id": 4095`},
		"vlans.a: a name is":                      {`{"v":`, `{"a":`},
		"with a prefix length":                    {"192.0.2.10/24", "192.0.2.10"},
		"the gateway 192.0.3.1 is in the":         {`"192.0.2.1"`, `"192.0.3.1"`},
		"dns cannot be of the type string":        {`["192.0.2.53"]`, `"192.0.2.53"`},
	} {
		if _, err := NetworkData([]byte(strings.Replace(bondedHost, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

const tunedHost = `{
  "interfaces": {"a": {"mac": "52:54:00:ab:cd:01", "name": " lan0"}, "b": {"mac": "52:54:00:ab:cd:02"}, "c": {"mac": "52:54:00:ab:cd:03", "name": "lan2"}},
  "bonds": {"x": {"interfaces": ["b"], "mode": "802.3ad", "xmit_hash_policy": "Layer3+4", "lacp_rate": "fast", "miimon": 50, "slaac": true},
    "y": {"interfaces": ["c"], "primary": "c"}},
  "vlans": {"v": {"link": "a", "id": 100, "addresses": ["192.0.2.10/24"], "routes": [{"to": "default", "via": "192.0.2.1", "metric": 200}]}}
}`

func TestNetworkOptionsAreTheSameInEveryRelease(t *testing.T) {
	want := `{"links":[{"id":"a","type":"phy","name":"lan0","ethernet_mac_address":"52:54:00:ab:cd:01"},` +
		`{"id":"b","type":"phy","ethernet_mac_address":"52:54:00:ab:cd:02"},{"id":"c","type":"phy","name":"lan2","ethernet_mac_address":"52:54:00:ab:cd:03"},` +
		`{"id":"x","type":"bond","ethernet_mac_address":"52:54:00:ab:cd:02","bond_links":["b"],"bond_mode":"802.3ad","bond_miimon":50,` +
		`"bond_xmit_hash_policy":"layer3+4","bond_lacp_rate":"fast"},` +
		`{"id":"y","type":"bond","ethernet_mac_address":"52:54:00:ab:cd:03","bond_links":["c"],"bond_mode":"active-backup","bond_miimon":100,"bond_primary":"lan2"},` +
		`{"id":"v","type":"vlan","vlan_link":"a","vlan_id":100,"vlan_mac_address":"52:54:00:ab:cd:01"}],` +
		`"networks":[{"id":"x-0","network_id":"x-0","link":"x","type":"ipv6_slaac"},` +
		`{"id":"v-0","network_id":"v-0","link":"v","type":"ipv4","ip_address":"192.0.2.10","netmask":"255.255.255.0",` +
		`"routes":[{"network":"0.0.0.0","netmask":"0.0.0.0","gateway":"192.0.2.1","metric":200}]}],"services":[]}`
	if got, err := NetworkData([]byte("\ufeff" + tunedHost)); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadNetworkOptionSaysWhatToWrite(t *testing.T) {
	for want, edit := range map[string][2]string{
		"interfaces.a: its name must be":        {" lan0", "bond0"},
		"interfaces.c: its name must be":        {"lan2", "lan.2"},
		"interfaces.c: another interface has":   {"lan2", "lan0"},
		"would call it enp130s0f0np0.100":       {" lan0", "enp130s0f0np0"},
		"bonds.x: its xmit_hash_policy must be": {"Layer3+4", "layer3"},
		"bonds.x: its lacp_rate must be":        {"fast", "1"},
		"bonds.x: its miimon must be":           {": 50", ": 0"},
		"no effect in the mode active-backup":   {`"mode": "802.3ad",`, ""},
		"lacp_rate has no effect":               {"802.3ad", "balance-xor"},
		"bonds.y: its primary must be":          {`"primary": "c"`, `"primary": "a"`},
		"that interface needs a name":           {`, "name": "lan2"`, ""},
		"bonds.x: slaac cannot work":            {`"slaac"`, `"addresses": ["2001:db8::1/64"], "slaac"`},
		"vlans.v: its route's metric must be":   {": 200", ": -1"},
	} {
		if _, err := NetworkData([]byte(strings.Replace(tunedHost, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The function still renders each of these, because a deployed host may have it.
func TestLayoutThatCannotWork(t *testing.T) {
	for _, row := range []struct{ bond, nic, vlans, want string }{
		{`, "mtu": 9000`, ``, `"v": {"link": "b", "id": 1, "mtu": 9000}, "w": {"link": "b", "id": 2, "mtu": 1500}`, ""},
		{`, "mtu": 1500`, `, "mtu": 9000`, ``, ""},
		{`, "mtu": 1000, "dhcp4": true`, ``, ``, ""},
		{``, ``, `"v": {"link": "b", "id": 1, "mtu": 9000}`, `"v" cannot work: its mtu 9000 is larger than the 1500 of its link; set mtu = 9000 on "b" too`},
		{``, `, "mtu": 9000`, ``, `set mtu on "b" alone`},
		{`, "mtu": 9000`, `, "mtu": 1500`, ``, `set mtu on "b" alone`},
		{`, "mtu": 1000`, ``, `"v": {"link": "b", "id": 1, "dhcp6": true}`, "IPv6 needs"},
		{``, ``, `"v": {"link": "a", "id": 1}`, `make "b" its link`},
		{``, ``, `"v": {"link": "b", "id": 1}, "w": {"link": "b", "id": 1}`, "the same VLAN"},
	} {
		plain := `{"interfaces": {"a": {"mac": "52:54:00:ab:cd:01"` + row.nic + `}}, "bonds": {"b": {"interfaces": ["a"]` + row.bond + `}}, "vlans": {` + row.vlans + `}}`
		rendered, err := NetworkData([]byte(plain))
		if err != nil {
			t.Fatal(err)
		}
		if err := LayoutOf(json.RawMessage(rendered)).Check(); (err == nil) != (row.want == "") || (err != nil && !strings.Contains(err.Error(), row.want)) {
			t.Errorf("%s: got %v, want %q", plain, err, row.want)
		}
	}
}

func FuzzNetworkData(f *testing.F) {
	f.Add([]byte(tunedHost))
	f.Add([]byte(bondedHost))
	f.Fuzz(func(t *testing.T, plain []byte) {
		text, err := NetworkData(plain)
		var data map[string]any
		if err == nil && (json.Unmarshal([]byte(text), &data) != nil || data["links"] == nil || ForeignNetworkFormat(data) != "") {
			t.Errorf("%s gives %s", plain, text)
		}
	})
}
