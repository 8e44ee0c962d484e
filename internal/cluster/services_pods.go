package cluster

// pod is one static pod.
type pod struct {
	Name       string
	Containers []container
	Host       servicesHost
}

type container struct {
	Name, ImageTag string
	// Command is found by the image's PATH. It is empty where the image's entry point is the program.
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

func keepalivedPod() pod {
	return pod{Name: "keepalived", Containers: []container{{
		Name: "keepalived", ImageTag: keepalivedTag,
		Command:      []string{"keepalived"},
		Args:         []string{"--dont-fork", "--vrrp", "--log-console", "--use-file", configDir + "/keepalived.conf"},
		Capabilities: []string{"NET_ADMIN", "NET_RAW"},
		Mounts:       []mount{configMount, stateMount},
	}}}
}

func haproxyPod() pod {
	return pod{Name: "haproxy", Containers: []container{{
		Name: "haproxy", ImageTag: haproxyTag,
		Command:  []string{"haproxy"},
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
