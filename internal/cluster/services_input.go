package cluster

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const (
	unicast, multicast = "unicast", "multicast"
	// Each master's files name every other master.
	maxMasters = 64
	// maxUpstreams is the limit of CoreDNS's forward plugin.
	maxUpstreams = 15

	keepalivedTag, haproxyTag, coreDNSTag = "keepalived-ipfailover", "haproxy-router", "coredns"
)

// ServicesInput is what the user wrote to get the control plane's services.
type ServicesInput struct {
	Cluster Input
	// Of the hosts, only the names, indexes and addresses count.
	Masters, Workers []HostInput
	MastersPath      string
	// Addresses win over the hosts' own. Workers get DNS names only if they are listed here.
	Addresses          []HostSetting[List]
	BootstrapAddresses List

	Interface, BootstrapInterface Text
	Interfaces                    []HostSetting[Text]
	VRRP                          Text

	Images     map[string]string
	ImagesPath string

	DNSUpstreams List
	EtcdRecords  bool
	CAPEM        Text
}

// controlPlane is a ServicesInput that has been checked.
type controlPlane struct {
	Cluster
	Bootstrap        node
	Masters, Workers []node
	Unicast          bool
	Images           map[string]string
	DNSUpstreams     []netip.Addr
	EtcdRecords      bool
	CAPEM            string
}

// node is a host on the machine networks. The bootstrap host has no name.
type node struct {
	Name, Interface string
	Addresses       Addresses
	// path is where its addresses were given.
	path string
}

// servesVIPs is false where somebody else runs the load balancer.
func (c Cluster) servesVIPs() bool { return c.LoadBalancer == ClusterManaged }

func (in ServicesInput) parse(p *Problems) controlPlane {
	plane := controlPlane{
		Cluster:     in.Cluster.parse(p),
		Unicast:     required(p, in.VRRP.or(unicast), oneOf(unicast, multicast)) == unicast,
		EtcdRecords: in.EtcdRecords,
		CAPEM:       optional(p, in.CAPEM, parseCA),
	}
	plane.Images = in.parseImages(p, plane.Cluster)
	if len(in.DNSUpstreams.Items) > maxUpstreams {
		p.addf(in.DNSUpstreams.Path, "it has more than the limit of %d servers", maxUpstreams)
	}
	// The other checks would blame a value that could not be read for being missing.
	if in.parseNodes(p, &plane); len(*p) > 0 {
		return plane
	}
	own := plane.checkAddresses(p)
	for _, item := range in.DNSUpstreams.Items {
		upstream := required(p, item, bootimage.ParseIP)
		if first, loops := own[upstream.String()]; loops {
			p.addf(item.Path, "CoreDNS would ask itself: %s is also %s", upstream, first)
		}
		plane.DNSUpstreams = append(plane.DNSUpstreams, upstream)
	}
	if len(*p) == 0 {
		plane.checkNames(p)
	}
	return plane
}

func (in ServicesInput) parseImages(p *Problems, c Cluster) map[string]string {
	tags := []string{coreDNSTag}
	if c.servesVIPs() {
		tags = append(tags, haproxyTag, keepalivedTag)
	}
	images := map[string]string{}
	var missing []string
	for _, tag := range tags {
		image := Text{in.ImagesPath + `["` + tag + `"]`, in.Images[tag]}
		if images[tag] = optional(p, image, parsePullSpec); !image.isSet() {
			missing = append(missing, tag)
		}
	}
	if len(missing) > 0 {
		p.addf(in.ImagesPath, "the release has no image with the tag %s", strings.Join(missing, " or "))
	}
	return images
}

func (in ServicesInput) parseNodes(p *Problems, plane *controlPlane) {
	if hosts := len(in.Masters) + len(in.Workers); len(in.Masters) == 0 || len(in.Masters) > maxMasters || hosts > maxHosts {
		p.addf(in.MastersPath, "there must be 1 to %d masters, and at most %d hosts", maxMasters, maxHosts)
		return
	}
	hosts, names := slices.Concat(inOrder(in.Masters), inOrder(in.Workers)), claims{}
	for i, host := range hosts {
		hosts[i].Name.Value = required(p, host.Name, parseHostName)
		names.claim(p, host.Name.Path, hosts[i].Name.Value)
	}
	addresses, interfaces := byHost(p, names, in.Addresses), byHost(p, names, in.Interfaces)
	interfaceOf := func(own Text) string {
		if !own.isSet() {
			own = in.Interface
		}
		if !plane.servesVIPs() {
			return ""
		}
		return required(p, own, parseInterface)
	}

	plane.Bootstrap = node{
		Interface: interfaceOf(in.BootstrapInterface), Addresses: parseAddresses(p, in.BootstrapAddresses), path: in.BootstrapAddresses.Path,
	}
	for i, host := range hosts {
		list, listed := addresses[host.Name.Value]
		if !listed {
			list = host.Addresses
		}
		n := node{Name: host.Name.Value, path: list.Path}
		if i < len(in.Masters) {
			n.Addresses, n.Interface = parseAddresses(p, list), interfaceOf(interfaces[n.Name])
			plane.Masters = append(plane.Masters, n)
		} else if listed {
			n.Addresses = parseAddresses(p, list)
			plane.Workers = append(plane.Workers, n)
		}
	}
}

// checkAddresses returns every address of the control plane, with what has it.
func (c controlPlane) checkAddresses(p *Problems) claims {
	taken := claims{}
	var vips []netip.Addr
	for _, group := range c.vipGroups() {
		for _, vip := range group.addresses {
			taken[vip.String()], vips = "the "+group.name+" VIP", append(vips, vip)
		}
	}
	for _, n := range slices.Concat([]node{c.Bootstrap}, c.Masters, c.Workers) {
		for _, ip := range n.Addresses {
			c.MachineNetworks.requireInside(p, n.path, ip)
			taken.claim(p, n.path, ip.String())
		}
	}
	for _, vip := range vips {
		if _, has := c.Bootstrap.Addresses.like(vip); !has && c.Unicast {
			p.addf(c.Bootstrap.path, `unicast VRRP needs the bootstrap host's %s address: give it, or set vrrp = "multicast"`, family(vip))
		}
		for _, master := range c.Masters {
			if _, has := master.Addresses.like(vip); !has {
				p.addf(master.path, "%s needs an %s address: give it in addresses, or in its networkConfig", master.Name, family(vip))
			}
		}
	}
	return taken
}
