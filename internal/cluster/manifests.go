package cluster

import (
	"fmt"
	"slices"
)

// Manifests are YAML by file name.
type Manifests struct {
	Public, Secrets map[string]string
	Warnings        Warnings
}

// machine is what a Machine and a MachineSet's template have in common.
type machine struct {
	Name, InfrastructureName string
	Role                     Role
	Content                  machineContent
	UserData                 string
	Selector                 selector
	Replicas                 int
}

// RenderManifests returns the manifests that tell a cluster of its addresses and hosts.
func RenderManifests(in ManifestsInput) (Manifests, error) {
	var p Problems
	v := in.parse(&p)
	if err := p.err(); err != nil {
		return Manifests{}, err
	}

	public, secrets := files{}, files{}
	public.render(v.fileName("00-infrastructure.yaml", "manifests/cluster-infrastructure-02-config.yml"), "infrastructure.yaml", v)
	v.renderHosts(public, secrets, "", slices.Concat(v.Masters, v.Workers))
	v.renderHosts(public, secrets, "arbiter_", v.Arbiters)
	for _, pool := range [][]labelledHost{v.Masters, v.Arbiters} {
		for i, host := range pool {
			name := v.fileName(fmt.Sprintf("30-machine-%s-%d.yaml", host.Role, i), numbered(string(host.Role)+"-machines", i, len(pool)))
			public.render(name, "machine.yaml", v.machine(host.Machine, host.Role, selectRole(controlPlaneLabel)))
		}
	}
	if v.hasMachineSet() {
		public.render(v.fileName("40-machineset-worker-0.yaml", numbered("worker-machineset", 0, 1)), "machineset.yaml",
			v.machine(v.InfrastructureName+"-worker-0", Worker, v.WorkerSelector))
	}
	return Manifests{Public: public, Secrets: secrets, Warnings: in.warnings(v)}, nil
}

// fileName chooses between our own name, which sorts after those that the file refers to, and the installer's.
func (v inventory) fileName(own, installers string) string {
	if v.Version == 0 {
		return own
	}
	return installers
}

// numbered is the installer's name for one of several files of a kind.
func numbered(kind string, index, count int) string {
	return fmt.Sprintf("openshift/99_openshift-cluster-api_%s-%0*d.yaml", kind, len(fmt.Sprint(count)), index)
}

func (v inventory) hasHosts() bool { return len(v.Masters)+len(v.Workers) > 0 }

// hasMachineSet is false for a cluster on OpenStack's servers, and where the installer's own can stay.
func (v inventory) hasMachineSet() bool {
	return v.hasHosts() || (v.Platform == BareMetal && v.Version == 0)
}

func (v inventory) machine(name string, role Role, hosts selector) machine {
	userData := string(role) + "-user-data"
	if !v.Version.lacks(customDeployFrom) {
		userData += "-managed"
	}
	return machine{
		Name: name, InfrastructureName: v.InfrastructureName, Role: role,
		Content: v.Content, UserData: userData, Selector: hosts, Replicas: v.WorkerReplicas,
	}
}

const (
	highlyAvailable, singleReplica = "HighlyAvailable", "SingleReplica"
	withArbiter, dualReplica       = "HighlyAvailableArbiter", "DualReplica"
)

// ControlPlaneTopology says how the masters survive the loss of one.
func (v inventory) ControlPlaneTopology() string {
	switch {
	case v.MasterReplicas == 1:
		return singleReplica
	case v.MasterReplicas == 2 && v.ArbiterReplicas > 0:
		return withArbiter
	case v.MasterReplicas == 2 && v.Fencing:
		return dualReplica
	}
	return highlyAvailable
}

// InfrastructureTopology is that of the hosts that run routers: the workers, or else the masters.
func (v inventory) InfrastructureTopology() string {
	if v.WorkerReplicas == 1 || (v.WorkerReplicas == 0 && v.MasterReplicas == 1) {
		return singleReplica
	}
	return highlyAvailable
}

// HasAddressesInSpec is true for the releases that let the spec's addresses be edited later.
func (v inventory) HasAddressesInSpec() bool { return v.Version >= addressesInSpecFrom }
