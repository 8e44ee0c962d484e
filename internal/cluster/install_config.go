package cluster

import (
	"errors"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const (
	defaultReplicas       = 3
	defaultMachineNetwork = "10.0.0.0/16"
	// On OpenStack, the VIPs default to these places in the primary machine network.
	openStackAPIOffset, openStackIngressOffset = 5, 7
)

// InstallConfig is what an install-config.yaml says, with the installer's defaults. It has no pull secret.
type InstallConfig struct {
	Cluster
	// Provisioning and the images are unset on OpenStack.
	Provisioning                     Provisioning
	BootstrapOSImage, ClusterOSImage string
	// BootstrapAddresses has the bootstrap host's static address on a machine network, if it has one.
	BootstrapAddresses Addresses
	// Masters and Arbiters are in the installer's order. Workers are all other hosts.
	Masters, Arbiters, Workers                      []Host
	MasterReplicas, ArbiterReplicas, WorkerReplicas int
	// Fencing says that two masters can power each other off. Its logins are never read.
	Fencing bool
}

// ParseInstallConfig reads an install-config for bare metal or OpenStack.
func ParseInstallConfig(text string) (InstallConfig, error) {
	document, err := readYAML(text)
	if err == nil && document.Kind != yaml.MappingNode {
		err = errors.New("it is not a mapping of fields: pass the file's content, not its name")
	}
	if err != nil {
		return InstallConfig{}, fmt.Errorf("cannot read the install-config: %w", err)
	}
	p := new(Problems)
	root := yamlField{node: document, problems: p}

	kind, platform := readPlatform(root.get("platform"))
	if kind == "" {
		return InstallConfig{}, p.err()
	}
	config := InstallConfig{Cluster: readCluster(root, kind, platform).parse(p)}
	wanted := readPools(root)
	config.MasterReplicas, config.ArbiterReplicas, config.WorkerReplicas = wanted.masters.count, wanted.arbiters.count, wanted.workers.count
	config.Fencing = root.get("controlPlane", "fencing").isSet()
	if kind == BareMetal {
		hosts := platform.get("hosts")
		inputs := readHostInputs(hosts)
		// Without BMCs the file is for the agent-based installer, which has its own list of hosts
		// and boots them on no provisioning network.
		provisions := slices.ContainsFunc(inputs, HostInput.hasBMC)
		config.Provisioning = readProvisioning(platform, config.MachineNetworks, provisions)
		config.BootstrapOSImage = optional(p, platform.get("bootstrapOSImage").text(), parseOSImage)
		config.ClusterOSImage = optional(p, platform.get("clusterOSImage").text(), parseOSImage)
		if ip := optional(p, platform.get("bootstrapExternalStaticIP").text(), bootimage.ParseIP); ip.IsValid() {
			config.BootstrapAddresses = Addresses{ip}
		}
		if config.assignRoles(readHosts(hosts, inputs, config)); provisions {
			config.requireEnoughHosts(hosts, wanted)
		}
	}
	if err := p.err(); err != nil {
		return InstallConfig{}, err
	}
	return config, nil
}

func readPlatform(platforms yamlField) (Platform, yamlField) {
	metal, openStack := platforms.get("baremetal"), platforms.get("openstack")
	switch {
	case metal.isSet() == openStack.isSet():
		platforms.problems.addf(platforms.path, "it must have exactly one of baremetal and openstack")
		return "", platforms
	case metal.isSet():
		return BareMetal, metal
	default:
		return OpenStack, openStack
	}
}

func readCluster(root yamlField, kind Platform, platform yamlField) Input {
	in := Input{
		Name:            root.get("metadata", "name").text(),
		BaseDomain:      root.get("baseDomain").text(),
		Platform:        Text{platform.path, string(kind)},
		LoadBalancer:    platform.get("loadBalancer", "type").text(),
		MachineNetworks: root.get("networking", "machineNetwork").list("cidr"),
		APIVIPs:         readVIPs(platform, "apiVIP"),
		IngressVIPs:     readVIPs(platform, "ingressVIP"),
		DNSVIP:          platform.get("dnsVIP").text(),
		DNSRecords:      platform.get("dnsRecordsType").text(),
		CPUPartitioning: root.get("cpuPartitioningMode").text(),
	}
	if len(in.MachineNetworks.Items) == 0 {
		in.MachineNetworks.Items = []Text{root.get("networking", "machineCIDR").text().or(defaultMachineNetwork)}
	}
	if kind == OpenStack {
		in.CloudName = platform.get("cloud").text()
		primary, err := parseCIDR(usertext.Trim(in.MachineNetworks.Items[0].Value))
		if balancer, _ := parseLoadBalancer(usertext.Trim(in.LoadBalancer.Value)); err == nil && balancer != UserManaged {
			in.APIVIPs = in.APIVIPs.or(nth(primary, openStackAPIOffset))
			in.IngressVIPs = in.IngressVIPs.or(nth(primary, openStackIngressOffset))
		}
	}
	return in
}

// readVIPs reads a list such as apiVIPs, or the older apiVIP.
func readVIPs(platform yamlField, older string) List {
	list, single := platform.get(older+"s").list(), platform.get(older).text()
	vip := optional(platform.problems, single, bootimage.ParseIP)
	switch {
	case !single.isSet():
	case len(list.Items) == 0:
		list.Items = []Text{single}
	case !slices.Contains(parseAddresses(platform.problems, list), vip):
		platform.problems.addf(single.Path, "%s is not in %s: remove this older field", vip, list.Path)
	}
	return list
}

// replicas is the size of a machine pool.
type replicas struct {
	count int
	field yamlField
}

type pools struct{ masters, arbiters, workers replicas }

func readPools(root yamlField) pools {
	var masters, arbiters, workers replicas
	arbiters.field = root.get("arbiter", "replicas")
	if arbiters.count = arbiters.field.count(0); arbiters.count == 0 && root.get("arbiter").isSet() {
		root.problems.addf(arbiters.field.path, "it must be at least 1")
	}
	masters.field = root.get("controlPlane", "replicas")
	if masters.count = masters.field.count(defaultReplicas); masters.count == 0 {
		root.problems.addf(masters.field.path, "it must be at least 1")
	}
	workers.count = defaultReplicas
	names := claims{}
	for _, pool := range root.get("compute").items() {
		name := pool.get("name").text().or(string(Worker))
		names.claim(root.problems, name.Path, string(required(root.problems, name, oneOf(Worker))))
		workers.field = pool.get("replicas")
		workers.count = workers.field.count(defaultReplicas)
	}
	return pools{masters, arbiters, workers}
}

func parseOSImage(text string) (string, error) {
	source, err := bootimage.ParseSource(text)
	if err == nil && source.SHA256 == "" {
		err = errors.New("the URL must have the image's digest, as ?sha256=")
	}
	return text, err
}
