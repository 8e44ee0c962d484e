package cluster

import (
	"fmt"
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

// plainImageKeys may stand in for a release's tags.
var plainImageKeys = map[string]string{keepalivedTag: "keepalived", haproxyTag: "haproxy", coreDNSTag: "coredns"}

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
	Revision                      Text

	// IngressHosts is nil for the default, which is the masters.
	IngressHosts     *List
	IngressHealthURL Text
	// WorkerReplicas defaults to the number of workers.
	WorkerReplicas Text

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
	// IngressHealthURL is "" for the checks of OpenShift's router.
	IngressHealthURL string
	Images           map[string]string
	DNSUpstreams     []netip.Addr
	EtcdRecords      bool
	CAPEM            string
}

// node is a host on the machine networks. The bootstrap host has no name.
type node struct {
	Name, Interface string
	Addresses       Addresses
	// Ingress says that the host competes for the ingress VIP.
	Ingress bool
	// path is where its addresses were given.
	path string
}

// servesVIPs is false where somebody else runs the load balancer.
func (c Cluster) servesVIPs() bool { return c.LoadBalancer == ClusterManaged }

func (in ServicesInput) parse(p *Problems) controlPlane {
	checkRevision(p, in.Revision)
	plane := controlPlane{
		Cluster:          in.Cluster.parse(p),
		Unicast:          required(p, in.VRRP.or(unicast), oneOf(unicast, multicast)) == unicast,
		IngressHealthURL: optional(p, in.IngressHealthURL, parseHealthURL),
		EtcdRecords:      in.EtcdRecords,
		CAPEM:            optional(p, in.CAPEM, parseCA),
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
		key := tag
		if _, tagged := in.Images[tag]; !tagged {
			key = plainImageKeys[tag]
		}
		image := Text{in.ImagesPath + `["` + key + `"]`, in.Images[key]}
		if images[tag] = optional(p, image, parsePullSpec); !image.isSet() {
			missing = append(missing, fmt.Sprintf("%s (a release's tag %s)", plainImageKeys[tag], tag))
		}
	}
	if len(missing) > 0 {
		p.addf(in.ImagesPath, "it has no image for %s", strings.Join(missing, " or "))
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

	plane.Bootstrap = node{Addresses: parseAddresses(p, in.BootstrapAddresses), path: in.BootstrapAddresses.Path}
	if plane.hasBootstrap() {
		plane.Bootstrap.Interface = interfaceOf(in.BootstrapInterface)
	}
	ingress := in.parseIngressHosts(p, names)
	for i, host := range hosts {
		list, listed := addresses[host.Name.Value]
		if !listed {
			list = host.Addresses
		}
		master := i < len(in.Masters)
		n := node{Name: host.Name.Value, path: list.Path, Ingress: ingress[host.Name.Value] || (master && in.IngressHosts == nil)}
		if master || n.Ingress {
			n.Interface = interfaceOf(interfaces[n.Name])
		}
		if master {
			n.Addresses = parseAddresses(p, list)
			plane.Masters = append(plane.Masters, n)
		} else if listed || n.Ingress {
			n.Addresses = parseAddresses(p, list)
			plane.Workers = append(plane.Workers, n)
		}
	}
}

// hasBootstrap is false for a control plane that starts on its masters, as kubeadm's does.
func (c controlPlane) hasBootstrap() bool {
	return !c.Unicast || !c.servesVIPs() || len(c.Bootstrap.Addresses) > 0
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
	needsAddress := func(n node, vip netip.Addr) {
		if _, has := n.Addresses.like(vip); !has {
			p.addf(n.path, "%s needs an %s address: give it in addresses, or in its networkConfig", n.Name, family(vip))
		}
	}
	for _, vip := range vips {
		if _, has := c.Bootstrap.Addresses.like(vip); !has && c.Unicast && c.hasBootstrap() {
			p.addf(c.Bootstrap.path, `unicast VRRP needs the bootstrap host's %s address: give it, or set vrrp = "multicast"`, family(vip))
		}
		for _, master := range c.Masters {
			needsAddress(master, vip)
		}
	}
	for _, n := range c.ingressHosts() {
		for _, vip := range c.IngressVIPs {
			if c.servesVIPs() {
				needsAddress(n, vip)
			}
		}
	}
	return taken
}
