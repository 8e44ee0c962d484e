package cluster

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const maxMachineNetworks = 32

// Networks are a cluster's machine networks, the primary one first.
type Networks []netip.Prefix

func (n Networks) contains(ip netip.Addr) bool {
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(ip) })
}

// requireInside reports an address that no network holds. A bad address or network has been reported.
func (n Networks) requireInside(p *Problems, path string, ip netip.Addr) {
	if ip.IsValid() && len(n) > 0 && !n.contains(ip) {
		p.addf(path, "%s is outside the machine networks %v", ip, n)
	}
}

func parseCIDR(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	switch {
	case err != nil || network.Addr().Is4In6():
		return netip.Prefix{}, fmt.Errorf("%.80q is not a network in CIDR form, such as 192.0.2.0/24", text)
	case network != network.Masked():
		return netip.Prefix{}, fmt.Errorf("%s has host bits: write %s", network, network.Masked())
	}
	return network, nil
}

// parseNetworks returns none if one is bad, so that no address is blamed for it.
func parseNetworks(p *Problems, list List) Networks {
	if len(list.Items) == 0 || len(list.Items) > maxMachineNetworks {
		p.addf(list.Path, "it must have 1 to %d networks", maxMachineNetworks)
		return nil
	}
	var networks Networks
	seen := claims{}
	for _, item := range list.Items {
		network := required(p, item, parseCIDR)
		if !network.IsValid() {
			return nil
		}
		seen.claim(p, item.Path, network.String())
		networks = append(networks, network)
	}
	return networks
}

// Addresses are those of one VIP or host: at most one of each family.
type Addresses []netip.Addr

// like returns the address of the same family as ip.
func (a Addresses) like(ip netip.Addr) (netip.Addr, bool) {
	for _, own := range a {
		if own.Is4() == ip.Is4() {
			return own, true
		}
	}
	return netip.Addr{}, false
}

// parseAddresses returns none if one is bad, so that the result lines up with the list's items.
func parseAddresses(p *Problems, list List) Addresses {
	var addresses Addresses
	for _, item := range list.Items {
		ip := required(p, item, bootimage.ParseIP)
		if !ip.IsValid() {
			return nil
		}
		if _, second := addresses.like(ip); second {
			p.addf(item.Path, "%s is a second %s address: give at most one of each family", ip, family(ip))
			return nil
		}
		addresses = append(addresses, ip)
	}
	return addresses
}

func family(ip netip.Addr) string {
	if ip.Is4() {
		return "IPv4"
	}
	return "IPv6"
}

// nth returns the address n places into a network, as text.
func nth(network netip.Prefix, n int) string {
	ip := network.Addr()
	for range n {
		ip = ip.Next()
	}
	return ip.String()
}

func lastAddress(network netip.Prefix) netip.Addr {
	bytes := network.Addr().AsSlice()
	for bit := network.Bits(); bit < len(bytes)*8; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	ip, _ := netip.AddrFromSlice(bytes)
	return ip
}
