package cluster

import (
	"fmt"
	"slices"
	"strings"
)

// checkVersion refuses what the named release does not have.
func (in ManifestsInput) checkVersion(p *Problems, v inventory) {
	if !in.Version.isSet() && len(in.Addresses) > 0 {
		p.addf(in.Addresses[0].Host.Path, "it needs %s: only that release's files have the hosts' addresses", in.Version.Path)
	}
	for _, feature := range []struct {
		used       bool
		from       version
		path, what string
	}{
		{v.Content.CustomDeploy != "" && v.hasHosts(), customDeployFrom, in.CustomDeploy.Path, "a Machine without an image"},
		{len(v.APIVIPs) > 1, dualStackVIPsFrom, in.Cluster.APIVIPs.Path, "a second VIP"},
		{len(v.IngressVIPs) > 1, dualStackVIPsFrom, in.Cluster.IngressVIPs.Path, "a second VIP"},
		{v.LoadBalancer == UserManaged, userManagedFrom, in.Cluster.LoadBalancer.Path, string(UserManaged)},
		{v.CPUPartitioning == AllNodes, cpuPartitioningFrom, in.Cluster.CPUPartitioning.Path, string(AllNodes)},
		{v.ArbiterReplicas > 0, twoMastersFrom, in.ArbitersPath, "an arbiter"},
		{v.MasterReplicas == 2, twoMastersFrom, in.MastersPath, "a control plane of two masters"},
	} {
		if feature.used && v.Version.lacks(feature.from) {
			p.addf(feature.path, "%s needs OpenShift %s, but %s is %s", feature.what, feature.from, in.Version.Path, v.Version)
		}
	}
}

func (in ManifestsInput) warnings(v inventory) Warnings {
	var w Warnings
	const forLife = "A choice that cannot be undone"
	if v.LoadBalancer == UserManaged {
		preview := ""
		if v.Platform == BareMetal && v.Version.lacks(stableUserManagedFrom) {
			preview = fmt.Sprintf(" Before %s it also needs the feature set TechPreviewNoUpgrade, which rules out upgrades.", stableUserManagedFrom)
		}
		w.addf(forLife, "%s is %s, which a cluster keeps for life. It will run no keepalived or haproxy on any host, so "+
			"a load balancer of yours must serve both VIPs.%s", in.Cluster.LoadBalancer.Path, UserManaged, preview)
	}
	if v.CPUPartitioning == AllNodes {
		w.addf(forLife, "%s is %s, which a cluster keeps for life.", in.Cluster.CPUPartitioning.Path, AllNodes)
	}
	if v.MasterReplicas == 2 && v.ArbiterReplicas == 0 && !v.Fencing {
		w.addf("Two masters with no arbiter or fencing", "%s has two hosts, so the cluster stops when either is lost. "+
			"Add a third, an arbiter or fencing: the topology cannot be changed later.", in.MastersPath)
	}
	if v.hasMachineSet() && v.WorkerReplicas > v.FreeHosts {
		ingress := ""
		if v.FreeHosts == 0 && v.servesVIPs() {
			ingress = " Until then nobody holds the ingress VIP, as masters run the routers only in a cluster that asks for no workers."
		}
		w.addf("More workers than free hosts", "%s is %d, but the number of free hosts that match the host selector is %d. "+
			"The other Machines will wait until the cluster is given more hosts.%s", in.WorkerReplicas.Path, v.WorkerReplicas, v.FreeHosts, ingress)
	}
	if v.Version == 0 {
		return w
	}
	var unaddressed, withNMState []string
	for _, host := range slices.Concat(v.Masters, v.Arbiters) {
		if len(host.Addresses) == 0 {
			unaddressed = append(unaddressed, host.Name)
		}
		if host.NetworkConfig != "" && v.Version.lacks(nmstateFrom) {
			withNMState = append(withNMState, host.Name)
		}
	}
	if len(unaddressed) > 0 {
		w.addf("Machines will not find their Nodes", "No address is known for %s, and the cluster links a Machine to its Node by that. "+
			"Give it in addresses, or in the host's networkConfig.", strings.Join(unaddressed, ", "))
	}
	if len(withNMState) > 0 {
		w.addf("networkConfig may not be applied", "Before %s, the disk image may have no nmstate to apply the networkConfig of %s. "+
			"Give them the same addresses by DHCP.", nmstateFrom, strings.Join(withNMState, ", "))
	}
	return w
}
