package cluster

import (
	"net/netip"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Platform is a platform type, as the Infrastructure manifest spells it.
type Platform string

// The platforms whose clusters serve their own VIPs.
const (
	BareMetal Platform = "BareMetal"
	OpenStack Platform = "OpenStack"
)

// LoadBalancer says who serves the VIPs, as the Infrastructure manifest spells it.
type LoadBalancer string

// The kinds of load balancer.
const (
	ClusterManaged LoadBalancer = "OpenShiftManagedDefault"
	UserManaged    LoadBalancer = "UserManaged"
)

// DNSRecords says who serves the records for api, api-int and *.apps.
type DNSRecords string

// The cluster's own CoreDNS, or the site's servers.
const (
	InternalRecords DNSRecords = "Internal"
	ExternalRecords DNSRecords = "External"
)

// CPUPartitioning says whether hosts keep some cores for the cluster's own work.
type CPUPartitioning string

// The modes, as an install-config spells them.
const (
	NoPartitioning CPUPartitioning = "None"
	AllNodes       CPUPartitioning = "AllNodes"
)

const (
	apiPort          = 6443
	configServerPort = 22623
)

// Cluster is a cluster's names and addresses.
type Cluster struct {
	Name, BaseDomain string
	Platform         Platform
	// CloudName is an OpenStack cluster's entry in clouds.yaml.
	CloudName            string
	LoadBalancer         LoadBalancer
	MachineNetworks      Networks
	APIVIPs, IngressVIPs Addresses
	// DNSVIP is the zero address if there is none.
	DNSVIP netip.Addr
	// DNSRecords is "" if it is left to the cluster.
	DNSRecords      DNSRecords
	CPUPartitioning CPUPartitioning
}

// Domain is the domain of the cluster's own DNS names.
func (c Cluster) Domain() string { return c.Name + "." + c.BaseDomain }

// Input is a Cluster as the user wrote it.
type Input struct {
	Name, BaseDomain, Platform, CloudName, LoadBalancer, DNSVIP Text
	DNSRecords, CPUPartitioning                                 Text
	MachineNetworks, APIVIPs, IngressVIPs                       List
}

var parseLoadBalancer = oneOf(ClusterManaged, UserManaged)

func (in Input) parse(p *Problems) Cluster {
	c := Cluster{
		Name:            required(p, in.Name, parseName),
		BaseDomain:      required(p, in.BaseDomain, parseName),
		Platform:        required(p, in.Platform.or(string(BareMetal)), oneOf(BareMetal, OpenStack)),
		CloudName:       optional(p, in.CloudName, parseLine),
		LoadBalancer:    required(p, in.LoadBalancer.or(string(ClusterManaged)), parseLoadBalancer),
		MachineNetworks: parseNetworks(p, in.MachineNetworks),
		DNSVIP:          optional(p, in.DNSVIP, bootimage.ParseIP),
		DNSRecords:      optional(p, in.DNSRecords, oneOf(InternalRecords, ExternalRecords)),
		CPUPartitioning: required(p, in.CPUPartitioning.or(string(NoPartitioning)), oneOf(NoPartitioning, AllNodes)),
	}
	if c.DNSRecords == ExternalRecords && c.LoadBalancer == ClusterManaged {
		p.addf(in.DNSRecords.Path, "%s needs %s to be %s", ExternalRecords, in.LoadBalancer.Path, UserManaged)
	}
	if len(c.Domain()) > maxNameLength {
		p.addf(in.BaseDomain.Path, "with the cluster's name, it is longer than the limit of %d characters", maxNameLength)
	}

	taken := claims{}
	// The cluster can serve a VIP only on its own segment, and each from another host.
	checkServable := func(path string, vip netip.Addr) {
		if c.LoadBalancer == ClusterManaged && vip.IsValid() {
			c.MachineNetworks.requireInside(p, path, vip)
			taken.claim(p, path, vip.String())
		}
	}
	parseVIPs := func(list List) Addresses {
		if len(list.Items) == 0 {
			p.add(list.Path, errRequired)
		}
		vips := parseAddresses(p, list)
		for i, vip := range vips {
			checkServable(list.Items[i].Path, vip)
		}
		if len(vips) == 1 && len(c.MachineNetworks) > 0 && vips[0].Is4() != c.MachineNetworks[0].Addr().Is4() {
			p.addf(list.Items[0].Path, "a lone VIP must be %s, as the primary machine network %s is",
				family(c.MachineNetworks[0].Addr()), c.MachineNetworks[0])
		}
		return vips
	}
	c.APIVIPs, c.IngressVIPs = parseVIPs(in.APIVIPs), parseVIPs(in.IngressVIPs)
	checkServable(in.DNSVIP.Path, c.DNSVIP)
	return c
}
