package cluster

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// ProvisioningMode says whether there is a provisioning network, and who serves its DHCP.
type ProvisioningMode string

// The modes, as an install-config spells them.
const (
	Managed   ProvisioningMode = "Managed"
	Unmanaged ProvisioningMode = "Unmanaged"
	Disabled  ProvisioningMode = "Disabled"
)

const (
	defaultProvisioningNetwork = "172.22.0.0/24"
	// The defaults are these places in the provisioning network.
	bootstrapOffset, clusterOffset, dhcpOffset = 2, 3, 10
	// dnsmasq serves no larger IPv6 network.
	minManagedIPv6Bits = 64
)

// Provisioning is the network on which hosts boot. What the mode does not have is the zero value.
type Provisioning struct {
	Mode                   ProvisioningMode
	Network                netip.Prefix
	BootstrapIP, ClusterIP netip.Addr
	DHCPRange              AddressRange
}

// AddressRange includes both its ends.
type AddressRange struct{ First, Last netip.Addr }

func (r AddressRange) contains(ip netip.Addr) bool {
	return r.First.IsValid() && r.First.Compare(ip) <= 0 && ip.Compare(r.Last) <= 0
}

// String gives "" for the zero value.
func (r AddressRange) String() string {
	if !r.First.IsValid() {
		return ""
	}
	return r.First.String() + "," + r.Last.String()
}

func parseRange(text string) (AddressRange, error) {
	start, end, _ := strings.Cut(text, ",")
	first, firstErr := bootimage.ParseIP(start)
	last, lastErr := bootimage.ParseIP(end)
	if firstErr != nil || lastErr != nil || last.Less(first) {
		return AddressRange{}, errors.New("it must be two addresses, the lower first, such as 172.22.0.10,172.22.0.254")
	}
	return AddressRange{first, last}, nil
}

func readProvisioning(platform yamlField, machines Networks, inUse bool) Provisioning {
	p, defaultMode := platform.problems, Managed
	if platform.get("provisioningDHCPExternal").flag() {
		defaultMode = Unmanaged
	}
	provisioning := Provisioning{
		Mode: required(p, platform.get("provisioningNetwork").text().or(string(defaultMode)), oneOf(Managed, Unmanaged, Disabled)),
	}
	bootstrap := platform.get("bootstrapProvisioningIP").text()
	cluster := platform.get("clusterProvisioningIP").or(platform.get("provisioningHostIP")).text()

	if provisioning.Mode != Disabled {
		if !inUse {
			// A network on which nothing boots may overlap any other.
			machines = nil
		}
		if provisioning.readNetwork(platform, machines); !provisioning.Network.IsValid() {
			return provisioning
		}
		bootstrap = bootstrap.or(nth(provisioning.Network, bootstrapOffset))
		cluster = cluster.or(nth(provisioning.Network, clusterOffset))
	}
	taken := claims{}
	readIP := func(field Text) netip.Addr {
		ip := optional(p, field, bootimage.ParseIP)
		switch {
		case !ip.IsValid():
			return ip
		case provisioning.Mode == Disabled:
			machines.requireInside(p, field.Path, ip)
		case !provisioning.Network.Contains(ip):
			p.addf(field.Path, "%s is outside the provisioning network %s", ip, provisioning.Network)
		case provisioning.DHCPRange.contains(ip):
			p.addf(field.Path, "%s is inside the DHCP range %s", ip, provisioning.DHCPRange)
		}
		taken.claim(p, field.Path, ip.String())
		return ip
	}
	provisioning.BootstrapIP, provisioning.ClusterIP = readIP(bootstrap), readIP(cluster)
	return provisioning
}

func (v *Provisioning) readNetwork(platform yamlField, machines Networks) {
	p, cidr := platform.problems, platform.get("provisioningNetworkCIDR").text().or(defaultProvisioningNetwork)
	if v.Network = required(p, cidr, parseCIDR); !v.Network.IsValid() {
		return
	}
	if i := slices.IndexFunc(machines, v.Network.Overlaps); i >= 0 {
		p.addf(cidr.Path, "%s overlaps the machine network %s", v.Network, machines[i])
	}
	if v.Mode != Managed {
		return
	}
	if v.Network.Addr().Is6() && v.Network.Bits() < minManagedIPv6Bits {
		p.addf(cidr.Path, "a managed IPv6 network must be a /%d or smaller", minManagedIPv6Bits)
	}
	dhcp := platform.get("provisioningDHCPRange").text().or(nth(v.Network, dhcpOffset) + "," + lastAddress(v.Network).Prev().String())
	v.DHCPRange = required(p, dhcp, parseRange)
	if !v.Network.Contains(v.DHCPRange.First) || !v.Network.Contains(v.DHCPRange.Last) {
		p.addf(dhcp.Path, "%s is not inside the provisioning network %s", v.DHCPRange, v.Network)
	}
}
