package cluster

import "net/netip"

const (
	configDir = "/etc/control-plane-services"
	// stateDir is where the redirect tells keepalived that it is in place.
	stateDir = "/run/control-plane-services"
	// The pods have the file names of the machine-config-operator's own. Ignition lets the cluster's
	// config win over ours, so a host that is given both ends up with one set.
	podDir = "/etc/kubernetes/manifests"
	// hostRoot is where the redirect finds the host's nft, which no image of a release has.
	hostRoot = "/run/host"
)

// HostServices is what one host runs.
type HostServices struct {
	// Files and StaticPods are content by absolute path.
	Files, StaticPods map[string]string
	// Ignition writes both.
	Ignition string
	// UserData is Ignition with the pointer of the host's role in it, or "" if there is no CA.
	UserData string
}

// Services are keepalived, haproxy and CoreDNS for a control plane.
type Services struct {
	// Bootstrap is nil if there is no such host.
	Bootstrap *HostServices
	// Workers has those that compete for the ingress VIP.
	Masters, Workers map[string]HostServices
	Warnings         Warnings
}

// RenderServices returns the services that a control plane needs before the cluster has a network.
func RenderServices(in ServicesInput) (Services, error) {
	var p Problems
	plane := in.parse(&p)
	services := Services{Masters: map[string]HostServices{}, Workers: map[string]HostServices{}, Warnings: in.warnings(&p, plane)}
	if err := p.err(); err != nil {
		return Services{}, err
	}
	if plane.hasBootstrap() {
		bootstrap := servicesHost{plane, plane.Bootstrap, ""}.render()
		services.Bootstrap = &bootstrap
	}
	for _, master := range plane.Masters {
		services.Masters[master.Name] = servicesHost{plane, master, Master}.render()
	}
	for _, worker := range plane.Workers {
		if worker.Ingress {
			services.Workers[worker.Name] = servicesHost{plane, worker, Worker}.render()
		}
	}
	return services, nil
}

// servicesHost is what the templates see: the control plane, from one of its hosts.
type servicesHost struct {
	controlPlane
	Self node
	// role is "" for the bootstrap host.
	role Role
}

func (h servicesHost) IsBootstrap() bool { return h.role == "" }
func (servicesHost) ConfigDir() string   { return configDir }
func (servicesHost) StateDir() string    { return stateDir }

// Backends has each master's address in the family of the primary API VIP.
func (h servicesHost) Backends() map[string]netip.Addr {
	backends := map[string]netip.Addr{}
	for _, master := range h.Masters {
		backends[master.Name], _ = master.Addresses.like(h.APIVIPs[0])
	}
	return backends
}

// ListensOnIPv6 is false where IPv6 may be turned off.
func (h servicesHost) ListensOnIPv6() bool {
	_, has := h.APIVIPs.like(netip.IPv6Unspecified())
	return has
}

func (h servicesHost) render() HostServices {
	configs, pods := files{}, files{}
	add := func(p pod, configNames ...string) {
		p.Host = h
		pods.render(podDir+"/"+p.Name+".yaml", "pod.yaml", p)
		for _, name := range configNames {
			configs.render(configDir+"/"+name, name, h)
		}
	}
	add(coreDNSPod(), "Corefile", "hosts")
	if len(h.DNSUpstreams) > 0 {
		configs.render("/etc/NetworkManager/conf.d/90-control-plane-services.conf", "resolvers.conf", h)
	}
	if h.servesVIPs() {
		add(keepalivedPod(), "keepalived.conf", "check.sh")
		// The bootstrap host's own API server answers for as long as it has the VIP.
		if h.role == Master {
			add(haproxyPod(), "haproxy.cfg", "redirect.sh", "redirect.nft")
		}
	}

	services := HostServices{Files: configs, StaticPods: pods, Ignition: ignitionConfig{}.withFiles(configs, pods).String()}
	if h.CAPEM != "" && !h.IsBootstrap() {
		services.UserData = pointerTo(h.APIVIPs[0], string(h.role), h.CAPEM).withFiles(configs, pods).String()
	}
	return services
}
