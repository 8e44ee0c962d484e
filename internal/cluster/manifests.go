package cluster

import "fmt"

// Manifests are YAML by file name. Sorted by name, each file comes after those that it refers to.
type Manifests struct {
	Public, Secrets map[string]string
	// Warning is "" unless the cluster will be left with Machines that it cannot place.
	Warning string
}

// machine is what a Machine and a MachineSet's template have in common.
type machine struct {
	Name, InfrastructureName string
	Role                     Role
	Content                  machineContent
	Selector                 selector
	Replicas                 int
}

type secret struct {
	Name string
	Data map[string]string
}

// RenderManifests returns the manifests that tell a cluster of its addresses and hosts.
func RenderManifests(in ManifestsInput) (Manifests, error) {
	var p Problems
	v := in.parse(&p)
	if err := p.err(); err != nil {
		return Manifests{}, err
	}

	public, secrets := files{}, files{}
	public.render("00-infrastructure.yaml", "infrastructure.yaml", v)
	for _, hosts := range [][]labelledHost{v.Masters, v.Workers} {
		for _, host := range hosts {
			for _, s := range host.secrets() {
				secrets.render("10-"+s.Name+".yaml", "secret.yaml", s)
			}
			public.render("20-host-"+host.Name+".yaml", "host.yaml", host)
		}
	}
	for i, master := range v.Masters {
		public.render(fmt.Sprintf("30-machine-master-%d.yaml", i), "machine.yaml", machine{
			Name: master.Machine, InfrastructureName: v.InfrastructureName, Role: Master,
			Content: v.Content, Selector: selectRole(controlPlaneLabel),
		})
	}

	manifests := Manifests{Public: public, Secrets: secrets}
	// A cluster on OpenStack's servers has no bare-metal Machines.
	if v.Platform == OpenStack && len(v.Masters)+len(v.Workers) == 0 {
		return manifests, nil
	}
	public.render("40-machineset-worker-0.yaml", "machineset.yaml", machine{
		Name: v.InfrastructureName + "-worker-0", InfrastructureName: v.InfrastructureName, Role: Worker,
		Content: v.Content, Selector: v.WorkerSelector, Replicas: v.WorkerReplicas,
	})
	if v.WorkerReplicas > v.FreeHosts {
		manifests.Warning = fmt.Sprintf("%s is %d, but the number of free hosts that match the host selector is %d. "+
			"The other Machines will wait until the cluster is given more hosts.", in.WorkerReplicas.Path, v.WorkerReplicas, v.FreeHosts)
	}
	return manifests, nil
}

func (h labelledHost) BMCSecret() string     { return h.Name + "-bmc-secret" }
func (h labelledHost) NetworkSecret() string { return h.Name + "-network-config-secret" }

func (h labelledHost) secrets() []secret {
	secrets := []secret{{h.BMCSecret(), map[string]string{"username": h.Username, "password": h.Password}}}
	if h.NetworkConfig != "" {
		secrets = append(secrets, secret{h.NetworkSecret(), map[string]string{"nmstate": h.NetworkConfig}})
	}
	return secrets
}

// ControlPlaneTopology takes a cluster whose masters are not listed to have several.
func (v inventory) ControlPlaneTopology() string {
	return topology(len(v.Masters) != 1)
}

// InfrastructureTopology is that of the hosts that run routers: the workers, or else the masters.
func (v inventory) InfrastructureTopology() string {
	if v.WorkerReplicas == 0 {
		return v.ControlPlaneTopology()
	}
	return topology(v.WorkerReplicas > 1)
}

func topology(highlyAvailable bool) string {
	if highlyAvailable {
		return "HighlyAvailable"
	}
	return "SingleReplica"
}
