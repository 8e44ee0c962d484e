package cluster

// pod is one static pod.
type pod struct {
	Name       string
	Containers []container
	Host       servicesHost
}

type container struct {
	Name, ImageTag string
	// Command is empty where the image's entry point is the program.
	Command, Args []string
	// Capabilities are those beyond the runtime's defaults.
	Capabilities []string
	Mounts       []mount
	// Liveness has no port if the container's end is the only sign of failure.
	Liveness probe
}

type mount struct {
	Name, HostPath, Type, Path string
	ReadOnly                   bool
}

type probe struct {
	Port int
	Path string
}

var (
	configMount = mount{Name: "config", HostPath: configDir, Type: "Directory", Path: configDir, ReadOnly: true}
	stateMount  = mount{Name: "state", HostPath: stateDir, Type: "DirectoryOrCreate", Path: stateDir, ReadOnly: true}
	rootMount   = mount{Name: "host", HostPath: "/", Type: "Directory", Path: hostRoot}
)

// program leaves it to the image's PATH from revision 2, as images differ in where they keep it.
func (h servicesHost) program(name string) []string {
	if h.Revision == 1 {
		return []string{"/usr/sbin/" + name}
	}
	return []string{name}
}

func (h servicesHost) keepalivedPod() pod {
	return pod{Name: "keepalived", Containers: []container{{
		Name: "keepalived", ImageTag: keepalivedTag,
		Command:      h.program("keepalived"),
		Args:         []string{"--dont-fork", "--vrrp", "--log-console", "--use-file", configDir + "/keepalived.conf"},
		Capabilities: []string{"NET_ADMIN", "NET_RAW"},
		Mounts:       []mount{configMount, stateMount},
	}}}
}

func (h servicesHost) haproxyPod() pod {
	return pod{Name: "haproxy", Containers: []container{{
		Name: "haproxy", ImageTag: haproxyTag,
		Command:  h.program("haproxy"),
		Args:     []string{"-W", "-db", "-f", configDir + "/haproxy.cfg"},
		Mounts:   []mount{configMount},
		Liveness: probe{9444, "/haproxy_ready"},
	}, {
		Name: "redirect", ImageTag: haproxyTag,
		Command:      []string{"chroot", hostRoot, "/bin/bash", configDir + "/redirect.sh"},
		Capabilities: []string{"NET_ADMIN", "SYS_CHROOT"},
		Mounts:       []mount{rootMount},
	}}}
}

func coreDNSPod() pod {
	return pod{Name: "coredns", Containers: []container{{
		Name: "coredns", ImageTag: coreDNSTag,
		Args:         []string{"-conf", configDir + "/Corefile"},
		Capabilities: []string{"NET_BIND_SERVICE"},
		Mounts:       []mount{configMount},
		Liveness:     probe{18080, "/health"},
	}}}
}

// Namespace must exist for the pods to show in the API. Revision 1 has those of OpenShift.
func (p pod) Namespace() string {
	switch {
	case p.Host.Revision > 1:
		return "kube-system"
	case p.Host.Platform == OpenStack:
		return "openshift-openstack-infra"
	}
	return "openshift-kni-infra"
}
