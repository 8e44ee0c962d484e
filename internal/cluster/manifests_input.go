package cluster

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// A MachineSet's name is a label's value too, which has at most 63 characters.
	maxInfrastructureName = 63 - len("-worker-0")
	defaultCustomDeploy   = "install_coreos"

	roleLabel = "installer.openshift.io/role"
	// The values of roleLabel.
	controlPlaneLabel, workerLabel = "control-plane", "worker"
)

// ManifestsInput is what the user wrote to get manifests.
type ManifestsInput struct {
	Cluster                    Input
	Masters, Arbiters, Workers []HostInput
	MastersPath, ArbitersPath  string
	// MasterReplicas and ArbiterReplicas count only where no masters are listed.
	MasterReplicas, ArbiterReplicas Text
	Fencing                         bool
	// Version asks for the files of that release's installer.
	Version Text
	// Addresses win over the hosts' own.
	Addresses          []HostSetting[List]
	InfrastructureName Text
	// WorkerReplicas defaults to the number of free hosts.
	WorkerReplicas Text
	// Image is nil if Machines use CustomDeploy.
	Image        *ImageInput
	CustomDeploy Text
	// BootstrapIPs go away with the bootstrap host.
	BootstrapIPs []Text
	// HostSelector is nil for the default, which is the hosts whose role is worker.
	HostSelector *SelectorInput
	HostLabels   []HostSetting[[]LabelInput]
}

// ImageInput says where the cluster finds the image for its Machines.
type ImageInput struct{ URL, Checksum Text }

// inventory is a ManifestsInput that has been checked.
type inventory struct {
	Cluster
	InfrastructureName                              string
	Version                                         version
	Masters, Arbiters, Workers                      []labelledHost
	MasterReplicas, ArbiterReplicas, WorkerReplicas int
	Fencing                                         bool
	// FreeHosts counts the workers that the selector matches.
	FreeHosts      int
	Content        machineContent
	WorkerSelector selector
}

type labelledHost struct {
	Host
	Labels map[string]string
	// Machine is "" for a host that a MachineSet may claim.
	Machine string
}

// machineContent is what a Machine puts on its host: an image, or a custom deploy.
type machineContent struct{ ImageURL, Checksum, CustomDeploy string }

func (in ManifestsInput) parse(p *Problems) inventory {
	v := inventory{
		Cluster: in.Cluster.parse(p), Version: optional(p, in.Version, parseVersion), Fencing: in.Fencing,
		MasterReplicas: len(in.Masters), ArbiterReplicas: len(in.Arbiters), WorkerSelector: selectRole(workerLabel),
	}
	if len(in.Masters) == 0 {
		v.MasterReplicas = required(p, in.MasterReplicas.or(fmt.Sprint(defaultReplicas)), parseCount)
		v.ArbiterReplicas = optional(p, in.ArbiterReplicas, parseCount)
	}
	if v.Name != "" {
		v.InfrastructureName = required(p, in.InfrastructureName.or(v.Name), parseInfrastructureName)
	}
	v.Content = in.parseContent(p, v.Cluster)
	if in.HostSelector != nil {
		v.WorkerSelector = in.HostSelector.parse(p)
	}
	in.parseHosts(p, &v)
	if in.checkVersion(p, v); len(*p) > 0 {
		return v
	}

	for _, worker := range v.Workers {
		if v.WorkerSelector.matches(worker.Labels) {
			v.FreeHosts++
		}
	}
	v.WorkerReplicas = required(p, in.WorkerReplicas.or(fmt.Sprint(v.FreeHosts)), parseCount)
	return v
}

func (in ManifestsInput) parseHosts(p *Problems, v *inventory) {
	inputs := slices.Concat(inOrder(in.Masters), inOrder(in.Arbiters), inOrder(in.Workers))
	hosts, names := parseHosts(p, inputs), claims{}
	for _, host := range hosts {
		names[host.Name] = ""
	}
	ownLabels, addresses, taken := byHost(p, names, in.HostLabels), byHost(p, names, in.Addresses), claims{}
	for i, host := range hosts {
		labelled := labelledHost{Host: host, Labels: parseLabels(p, ownLabels[host.Name])}
		for _, label := range ownLabels[host.Name] {
			if usertext.Trim(label.Key.Value) == roleLabel {
				p.addf(label.Key.Path, "this label follows from the host's role, and cannot be set")
			}
		}
		if v.Version != 0 {
			list, listed := addresses[host.Name]
			if !listed {
				list = inputs[i].Addresses
			}
			labelled.Addresses = parseAddresses(p, list)
			for _, ip := range labelled.Addresses {
				v.MachineNetworks.requireInside(p, list.Path, ip)
				taken.claim(p, list.Path, ip.String())
			}
		}
		switch {
		case i < len(in.Masters):
			v.Masters = append(v.Masters, v.withMachine(labelled, Master, len(v.Masters)))
		case i < len(in.Masters)+len(in.Arbiters):
			v.Arbiters = append(v.Arbiters, v.withMachine(labelled, Arbiter, len(v.Arbiters)))
		default:
			// A spare master or arbiter gets no role, so that no Machine selects it.
			if host.Role != Master && host.Role != Arbiter {
				labelled.Labels[roleLabel] = workerLabel
			}
			v.Workers = append(v.Workers, labelled)
		}
	}
}

func (v inventory) withMachine(host labelledHost, role Role, index int) labelledHost {
	host.Role, host.Labels[roleLabel], host.Machine = role, controlPlaneLabel, fmt.Sprintf("%s-%s-%d", v.InfrastructureName, role, index)
	return host
}

func selectRole(role string) selector { return selector{Labels: map[string]string{roleLabel: role}} }

func parseInfrastructureName(text string) (string, error) {
	if len(text) > maxInfrastructureName {
		return "", fmt.Errorf("%.80q is too long to start the names of Machines: give at most %d characters", text, maxInfrastructureName)
	}
	return parseName(text)
}

func (in ManifestsInput) parseContent(p *Problems, c Cluster) machineContent {
	if in.Image == nil {
		return machineContent{CustomDeploy: required(p, in.CustomDeploy.or(defaultCustomDeploy), parseLine)}
	}
	if in.CustomDeploy.isSet() {
		p.addf(in.CustomDeploy.Path, "it conflicts with %s: a Machine has one or the other", in.Image.URL.Path)
	}
	var bootstrap []netip.Addr
	for _, field := range in.BootstrapIPs {
		// With no provisioning network the bootstrap host is reached at the API VIP, which outlives it.
		if ip := optional(p, field, bootimage.ParseIP); ip.IsValid() && !slices.Contains(c.APIVIPs, ip) {
			bootstrap = append(bootstrap, ip)
		}
	}
	parseURL := func(text string) (string, error) { return parseClusterURL(text, bootstrap) }
	return machineContent{
		ImageURL: required(p, in.Image.URL, parseURL),
		Checksum: required(p, in.Image.Checksum, func(text string) (string, error) {
			if digest := strings.ToLower(text); strings.Trim(digest, "0123456789abcdef") == "" && slices.Contains([]int{32, 64, 128}, len(digest)) {
				return digest, nil
			}
			return parseURL(text)
		}),
	}
}

func parseClusterURL(text string, bootstrap []netip.Addr) (string, error) {
	location, err := web.ParseURL("the URL", text)
	if err != nil {
		return "", err
	}
	if location.User != nil {
		return "", errors.New("the URL holds credentials, which would go into manifests that are not secret")
	}
	if ip, _ := bootimage.ParseIP(location.Hostname()); slices.Contains(bootstrap, ip) {
		return "", fmt.Errorf("%s is the bootstrap host, which is gone by the time that the cluster adds a worker: "+
			"use the image cache's cluster_image_url and cluster_checksum_url", ip)
	}
	return parseLine(text)
}
