package cluster

import (
	"encoding/json"
	"net/netip"
)

// hostManifest is what a BareMetalHost's template sees.
type hostManifest struct {
	labelledHost
	Annotations map[string]string
	Version     version
}

type secret struct {
	Name string
	Data map[string]string
}

func (h labelledHost) BMCSecret() string     { return h.Name + "-bmc-secret" }
func (h labelledHost) NetworkSecret() string { return h.Name + "-network-config-secret" }

// renderHosts adds BareMetalHosts and their Secrets. The installer numbers each kind of file, and
// each group of hosts, on its own.
func (v inventory) renderHosts(public, secrets files, group string, hosts []labelledHost) {
	var logins, networks []secret
	for i, host := range hosts {
		name := v.fileName("20-host-"+host.Name+".yaml", numbered(group+"hosts", i, len(hosts)))
		public.render(name, "host.yaml", hostManifest{host, v.annotations(host), v.Version})
		if host.HasBMC() {
			logins = append(logins, secret{host.BMCSecret(), map[string]string{"username": host.Username, "password": host.Password}})
		}
		if host.NetworkConfig != "" {
			networks = append(networks, secret{host.NetworkSecret(), map[string]string{"nmstate": host.NetworkConfig}})
		}
	}
	for kind, all := range map[string][]secret{"host-bmc-secrets": logins, "host-network-config-secrets": networks} {
		for i, s := range all {
			secrets.render(v.fileName("10-"+s.Name+".yaml", numbered(group+kind, i, len(all))), "secret.yaml", s)
		}
	}
}

func (v inventory) annotations(host labelledHost) map[string]string {
	annotations := map[string]string{}
	// Fencing has the power of these hosts, so the cluster's Ironic must let go of it.
	if host.Machine != "" && v.ControlPlaneTopology() == dualReplica {
		annotations["baremetalhost.metal3.io/detached"] = ""
	}
	switch {
	case v.Version == 0:
	// An operator on the bootstrap machine would start to inspect it, and be gone before the end.
	case host.Machine == "":
		annotations["baremetalhost.metal3.io/paused"] = ""
	default:
		// The operator's webhook refuses the details of a host that it may inspect.
		annotations["inspect.metal3.io"] = "disabled"
		annotations["inspect.metal3.io/hardwaredetails"] = hardwareDetails(host.Host)
	}
	return annotations
}

// hardwareDetails has what a Machine takes its addresses from. A running host is never inspected for them.
func hardwareDetails(host Host) string {
	type nic struct {
		IP netip.Addr `json:"ip"`
	}
	details := struct {
		Hostname string `json:"hostname"`
		NICs     []nic  `json:"nics,omitempty"`
	}{Hostname: host.Name}
	for _, ip := range host.Addresses {
		details.NICs = append(details.NICs, nic{ip})
	}
	encoded, _ := json.Marshal(details) // It holds only text.
	return string(encoded)
}
