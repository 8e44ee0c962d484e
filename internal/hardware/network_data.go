package hardware

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const maxNetworkBytes = 1 << 20

// networkInput is the plain form that users write.
type networkInput struct {
	Interfaces map[string]struct {
		linkInput
		MAC  string `json:"mac"`
		Name string `json:"name"`
	} `json:"interfaces"`
	Bonds map[string]bondInput `json:"bonds"`
	VLANs map[string]struct {
		linkInput
		Link string      `json:"link"`
		ID   json.Number `json:"id"`
	} `json:"vlans"`
	DNS []string `json:"dns"`
}

// linkInput is what any kind of link may have.
type linkInput struct {
	MTU       json.Number `json:"mtu"`
	DHCP4     bool        `json:"dhcp4"`
	DHCP6     bool        `json:"dhcp6"`
	SLAAC     bool        `json:"slaac"`
	Addresses []string    `json:"addresses"`
	Routes    []struct {
		To     string      `json:"to"`
		Via    string      `json:"via"`
		Metric json.Number `json:"metric"`
	} `json:"routes"`
}

// networkData is OpenStack's network_data.json.
type networkData struct {
	Links    []networkLink    `json:"links"`
	Networks []network        `json:"networks"`
	Services []networkService `json:"services"`
}

type networkLink struct {
	ID             string   `json:"id"`
	Type           string   `json:"type"`
	Name           string   `json:"name,omitempty"`
	MAC            string   `json:"ethernet_mac_address,omitempty"`
	MTU            int      `json:"mtu,omitempty"`
	BondLinks      []string `json:"bond_links,omitempty"`
	BondMode       string   `json:"bond_mode,omitempty"`
	BondMIIMon     int      `json:"bond_miimon,omitempty"`
	BondHashPolicy string   `json:"bond_xmit_hash_policy,omitempty"`
	BondLACPRate   string   `json:"bond_lacp_rate,omitempty"`
	BondPrimary    string   `json:"bond_primary,omitempty"`
	VLANLink       string   `json:"vlan_link,omitempty"`
	VLANID         int      `json:"vlan_id,omitempty"`
	VLANMAC        string   `json:"vlan_mac_address,omitempty"`
}

type network struct {
	ID        string         `json:"id"`
	NetworkID string         `json:"network_id"`
	Link      string         `json:"link"`
	Type      string         `json:"type"`
	Address   string         `json:"ip_address,omitempty"`
	Netmask   string         `json:"netmask,omitempty"`
	Routes    []networkRoute `json:"routes,omitempty"`
}

type networkRoute struct {
	Network string `json:"network"`
	Netmask string `json:"netmask"`
	Gateway string `json:"gateway"`
	Metric  int    `json:"metric,omitempty"`
}

type networkService struct {
	Type    string `json:"type"`
	Address string `json:"address"`
}

var (
	linkName = regexp.MustCompile(`^[\w.-]{1,15}$`)
	// A NIC's name has no dot and is not bondN, because the host gives such names to its VLANs and bonds.
	nicName  = regexp.MustCompile(`^[A-Za-z][\w-]{0,14}$`)
	bondName = regexp.MustCompile(`^bond\d+$`)
)

// NetworkData turns the JSON that users write into OpenStack's format. The result goes into config drives, where a
// change reimages the host, so the same input must give the same bytes in every release.
func NetworkData(plain []byte) (string, error) {
	if len(plain) > maxNetworkBytes {
		return "", errors.New("it is larger than the limit of 1 MiB")
	}
	var input networkInput
	decoder := json.NewDecoder(strings.NewReader(usertext.Decode(plain)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&input); err != nil {
		if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
			return "", fmt.Errorf("%s cannot be of the type %s", cmp.Or(strings.ReplaceAll(wrong.Field, "linkInput.", ""), "the argument"), wrong.Value)
		}
		return "", fmt.Errorf("%s; the function's page lists the fields", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(input.Interfaces) == 0 {
		return "", errors.New("interfaces is empty; name at least one, by its MAC")
	}

	data := networkData{Networks: []network{}, Services: []networkService{}}
	for _, add := range []func(networkInput) error{data.addInterfaces, data.addBonds, data.addVLANs, data.addDNS} {
		if err := add(input); err != nil {
			return "", err
		}
	}
	encoded, err := json.Marshal(data)
	return string(encoded), err
}

func (d *networkData) link(id string) networkLink {
	if at := slices.IndexFunc(d.Links, func(link networkLink) bool { return link.ID == usertext.Trim(id) }); at >= 0 {
		return d.Links[at]
	}
	return networkLink{}
}

func (d *networkData) addInterfaces(input networkInput) error {
	for _, name := range slices.Sorted(maps.Keys(input.Interfaces)) {
		mac, err := ParseMAC(input.Interfaces[name].MAC)
		if err == nil && slices.ContainsFunc(d.Links, func(link networkLink) bool { return link.MAC == mac }) {
			err = fmt.Errorf("another interface has the MAC %s too", mac)
		}
		link := networkLink{ID: name, Type: "phy", Name: usertext.Trim(input.Interfaces[name].Name), MAC: mac}
		if err = cmp.Or(err, d.checkNICName(link.Name), d.add(link, input.Interfaces[name].linkInput)); err != nil {
			return fmt.Errorf("interfaces.%s: %w", name, err)
		}
	}
	return nil
}

func (d *networkData) checkNICName(name string) error {
	switch {
	case name == "":
		return nil
	case !nicName.MatchString(name) || bondName.MatchString(name) || name == "lo":
		return errors.New(`its name must be a letter and up to 14 more letters, digits, _ or -, such as "lan0". The host keeps "lo", "bond0" and the like for itself`)
	case slices.ContainsFunc(d.Links, func(link networkLink) bool { return link.Name == name }):
		return fmt.Errorf("another interface has the name %s too", name)
	default:
		return nil
	}
}

func (d *networkData) addVLANs(input networkInput) error {
	for _, name := range slices.Sorted(maps.Keys(input.VLANs)) {
		vlan := input.VLANs[name]
		parent := d.link(vlan.Link)
		id, err := numberBetween("id", vlan.ID, 1, 4094)
		if parent.MAC == "" {
			err = fmt.Errorf("its link %q is no key of interfaces or bonds", vlan.Link)
		}
		if err = cmp.Or(err, checkVLANName(parent.Name, strconv.Itoa(id)), d.add(networkLink{ID: name, Type: "vlan", VLANLink: parent.ID, VLANID: id, VLANMAC: parent.MAC}, vlan.linkInput)); err != nil {
			return fmt.Errorf("vlans.%s: %w", name, err)
		}
	}
	return nil
}

func (d *networkData) addDNS(input networkInput) error {
	for _, text := range input.DNS {
		server, err := plainIP(text)
		if err != nil {
			return fmt.Errorf("dns: %w", err)
		}
		d.Services = append(d.Services, networkService{Type: "dns", Address: server.String()})
	}
	return nil
}

// add adds a link, and a network for each of its addresses.
func (d *networkData) add(link networkLink, input linkInput) (err error) {
	if !linkName.MatchString(link.ID) || d.link(link.ID).ID != "" {
		return errors.New("a name is 1 to 15 letters, digits and . _ -, and no two links may share one")
	}
	if input.MTU != "" {
		if link.MTU, err = numberBetween("mtu", input.MTU, 68, 65535); err != nil {
			return err
		}
	}
	networks, err := input.networks()
	for i, network := range networks {
		network.ID, network.Link = fmt.Sprint(link.ID, "-", i), link.ID
		network.NetworkID = network.ID
		d.Networks = append(d.Networks, network)
	}
	d.Links = append(d.Links, link)
	return err
}

func (l linkInput) networks() (networks []network, err error) {
	var prefixes []netip.Prefix
	for _, text := range l.Addresses {
		prefix, err := netip.ParsePrefix(usertext.Trim(text))
		if err != nil || prefix.Addr().Is4In6() {
			return nil, fmt.Errorf(`%.80q is not an address with a prefix length, such as "192.0.2.10/24"`, text)
		}
		kind := map[bool]string{true: "ipv4", false: "ipv6"}[prefix.Addr().Is4()]
		prefixes, networks = append(prefixes, prefix), append(networks, network{Type: kind, Address: prefix.Addr().String(), Netmask: netmask(prefix)})
	}
	for _, route := range l.Routes {
		via, err := plainIP(route.Via)
		if err != nil {
			return nil, fmt.Errorf("a route's via: %w", err)
		}
		to, err := netip.ParsePrefix(usertext.Trim(route.To))
		if strings.EqualFold(usertext.Trim(route.To), "default") {
			to, err = via.Prefix(0)
		}
		if err != nil || to.Addr().Is4() != via.Is4() || to.Addr().Is4In6() {
			return nil, fmt.Errorf(`a route's to is %.80q, which is neither "default" nor a network of the same family as %s`, route.To, via)
		}
		at := slices.IndexFunc(prefixes, func(prefix netip.Prefix) bool {
			return prefix.Contains(via) || (via.Is6() && via.IsLinkLocalUnicast() && prefix.Addr().Is6())
		})
		if at < 0 {
			return nil, fmt.Errorf("the gateway %s is in the network of none of its addresses", via)
		}
		added := networkRoute{Network: to.Masked().Addr().String(), Netmask: netmask(to), Gateway: via.String()}
		if route.Metric != "" {
			if added.Metric, err = numberBetween("route's metric", route.Metric, 1, math.MaxInt32); err != nil {
				return nil, err
			}
		}
		networks[at].Routes = append(networks[at].Routes, added)
	}
	if l.SLAAC && !l.DHCP6 && slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Addr().Is6() }) {
		return nil, errors.New("slaac cannot work beside a static IPv6 address, for which cloud-init turns router advertisements off; " +
			"add dhcp6 = true, which turns them on, or remove one of the two")
	}
	if l.SLAAC {
		networks = append(networks, network{Type: "ipv6_slaac"})
	}
	if l.DHCP4 {
		networks = append(networks, network{Type: "ipv4_dhcp"})
	}
	if l.DHCP6 {
		networks = append(networks, network{Type: "ipv6_dhcp"})
	}
	return networks, nil
}

func netmask(prefix netip.Prefix) string {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return mask.String()
}

func plainIP(text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(usertext.Trim(text))
	if err != nil || address.Zone() != "" || address.Is4In6() {
		return address, fmt.Errorf("%.80q is not an IP address", text)
	}
	return address, nil
}

func numberBetween(name string, text json.Number, least, most int) (int, error) {
	number, err := strconv.Atoi(text.String())
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("its %s must be a number from %d to %d", name, least, most)
	}
	return number, nil
}
