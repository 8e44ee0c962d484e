package hardware

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	defaultMTU   = 1500
	leastIPv6MTU = 1280
	// maxLinkName is the limit of Linux.
	maxLinkName = 15
)

// NetworkLayout is network data in OpenStack's format, from the function or written by hand.
//
// Its faults are found here and not in NetworkData, because an error in a function would
// also stop the plan and the destroy of a host that was deployed with such data.
type NetworkLayout struct {
	Links    []layoutLink
	Networks []struct{ Link, Type string }
}

type layoutLink struct {
	ID, Type, Name string
	MTU            json.Number
	BondLinks      []string    `json:"bond_links"`
	VLANLink       string      `json:"vlan_link"`
	VLANID         json.Number `json:"vlan_id"`
}

// LayoutOf reads decoded JSON. Data of another shape gives a layout without links.
func LayoutOf(networkData any) (layout NetworkLayout) {
	if encoded, err := json.Marshal(networkData); err != nil || json.Unmarshal(encoded, &layout) != nil {
		return NetworkLayout{}
	}
	return layout
}

// mtu is 0 if none is set.
func (l layoutLink) mtu() int {
	mtu, _ := l.MTU.Float64()
	return int(mtu)
}

func (n NetworkLayout) find(matches func(layoutLink) bool) layoutLink {
	if at := slices.IndexFunc(n.Links, matches); at >= 0 {
		return n.Links[at]
	}
	return layoutLink{}
}

func (n NetworkLayout) link(id string) layoutLink {
	return n.find(func(link layoutLink) bool { return link.ID == id })
}

func (n NetworkLayout) bondOf(id string) layoutLink {
	return n.find(func(link layoutLink) bool { return slices.Contains(link.BondLinks, id) })
}

// Check fails for a layout that Linux cannot set up as it is written.
func (n NetworkLayout) Check() error {
	for _, link := range n.Links {
		if err := cmp.Or(n.checkBondMember(link), n.checkVLAN(link), n.checkIPv6(link)); err != nil {
			return fmt.Errorf("%q cannot work: %w", link.ID, err)
		}
	}
	return nil
}

func (n NetworkLayout) checkBondMember(link layoutLink) error {
	bond := n.bondOf(link.ID)
	if bond.ID == "" || link.mtu() == 0 || link.mtu() == cmp.Or(bond.mtu(), defaultMTU) || (bond.mtu() != 0 && link.mtu() > bond.mtu()) {
		return nil
	}
	return fmt.Errorf("it has the mtu %d, but gets the %d of its bond; set mtu on %q alone", link.mtu(), cmp.Or(bond.mtu(), defaultMTU), bond.ID)
}

func (n NetworkLayout) checkVLAN(link layoutLink) error {
	parent := n.link(link.VLANLink)
	if link.Type != "vlan" || parent.ID == "" {
		return nil
	}
	first := n.find(func(other layoutLink) bool { return other.VLANLink == link.VLANLink && other.VLANID == link.VLANID })
	switch bond, carried := n.bondOf(parent.ID), cmp.Or(parent.mtu(), defaultMTU); {
	case bond.ID != "":
		return fmt.Errorf("its link %q is in a bond; make %q its link", parent.ID, bond.ID)
	case first.ID != link.ID:
		return fmt.Errorf("%q is the same VLAN on the same link; give one of them all the addresses", first.ID)
	case link.mtu() > carried:
		return fmt.Errorf("its mtu %d is larger than the %d of its link; set mtu = %d on %q too", link.mtu(), carried, link.mtu(), parent.ID)
	case parent.Type == "bond":
		return nil
	default:
		return checkVLANName(parent.Name, link.VLANID.String())
	}
}

// checkVLANName is for cloud-init, which always names a VLAN after its link.
func checkVLANName(parentName, id string) error {
	if name := parentName + "." + id; len(name) > maxLinkName {
		return fmt.Errorf("the host would call it %s, which is longer than the %d characters that Linux allows; give its link a shorter name", name, maxLinkName)
	}
	return nil
}

func (n NetworkLayout) checkIPv6(link layoutLink) error {
	mtu := cmp.Or(link.mtu(), n.link(link.VLANLink).mtu(), defaultMTU)
	for _, network := range n.Networks {
		if network.Link == link.ID && strings.HasPrefix(network.Type, "ipv6") && mtu < leastIPv6MTU {
			return fmt.Errorf("its mtu is %d, and IPv6 needs one of at least %d", mtu, leastIPv6MTU)
		}
	}
	return nil
}

// HasVLAN reports whether any link is a VLAN.
func (n NetworkLayout) HasVLAN() bool {
	return slices.ContainsFunc(n.Links, func(link layoutLink) bool { return link.Type == "vlan" })
}

// UnnamedVLANParent returns the ID of a NIC that carries a VLAN and has no name, or "".
func (n NetworkLayout) UnnamedVLANParent() string {
	for _, link := range n.Links {
		if parent := n.link(link.VLANLink); link.Type == "vlan" && parent.Type != "bond" && parent.Name == "" && parent.ID != "" {
			return parent.ID
		}
	}
	return ""
}

// ForTalos returns a copy of network data in which bond_miimon is a string. Talos drops a number
// there in silence, and its bonds then never fail over. cloud-init's schema wants the number.
func ForTalos(networkData any) any {
	data, _ := networkData.(map[string]any)
	links, isList := data["links"].([]any)
	if !isList {
		return networkData
	}
	data, links = maps.Clone(data), slices.Clone(links)
	data["links"] = links
	for i, link := range links {
		if members, _ := link.(map[string]any); members["bond_miimon"] != nil {
			members = maps.Clone(members)
			members["bond_miimon"], links[i] = fmt.Sprint(members["bond_miimon"]), members
		}
	}
	return data
}

// ForeignNetworkFormat names the format of network data that is not OpenStack's, or returns "".
func ForeignNetworkFormat(data map[string]any) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { _, found := data[key]; return found })
	}
	_, listsInterfaces := data["interfaces"].([]any)
	switch {
	case has("links", "networks"):
		return ""
	case listsInterfaces:
		return "NMState"
	case has("interfaces"):
		return "the argument of the function network_data"
	case has("network", "ethernets", "bonds", "vlans", "version"):
		return "netplan or cloud-init network configuration"
	default:
		return ""
	}
}
