package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	config "github.com/openshift/api/config/v1"
	machines "github.com/openshift/api/machine/v1beta1"
)

const (
	infrastructureFile = "manifests/cluster-infrastructure-02-config.yml"
	machineAPI         = "openshift/99_openshift-cluster-api_"
)

func forRelease(release string) ManifestsInput {
	in := manifestsInput()
	in.Version.Value = release
	return in
}

func singleStack(in *ManifestsInput) {
	in.Cluster.APIVIPs.Items, in.Cluster.IngressVIPs.Items = in.Cluster.APIVIPs.Items[:1], in.Cluster.IngressVIPs.Items[:1]
}

func twoMasters(in *ManifestsInput) { in.Masters = in.Masters[:2] }

func anArbiter(in *ManifestsInput) { in.Masters, in.Arbiters = in.Masters[:2], in.Masters[2:] }

func TestFilesHaveTheInstallersNames(t *testing.T) {
	in := forRelease("v4.19.3")
	anArbiter(&in)
	in.Workers[1].NetworkConfig = "interfaces: []\n"
	rendered := mustRenderManifests(t, in)
	short := func(files map[string]string) string {
		return strings.NewReplacer(machineAPI, "", ".yaml", "").Replace(strings.Join(slices.Sorted(maps.Keys(files)), " "))
	}
	equal(t, "public files", short(rendered.Public), infrastructureFile+
		" arbiter-machines-0 arbiter_hosts-0 hosts-0 hosts-1 hosts-2 hosts-3 master-machines-0 master-machines-1 worker-machineset-0")
	equal(t, "secret files", short(rendered.Secrets), "arbiter_host-bmc-secrets-0 "+
		"host-bmc-secrets-0 host-bmc-secrets-1 host-bmc-secrets-2 host-bmc-secrets-3 host-network-config-secrets-0")
	equal(t, "warnings", rendered.Warnings, nil)

	in.Workers = hostInputs(30, "a", "b", "c", "d", "e", "f", "g", "h")
	equal(t, "the first of ten hosts", decode[metal3.BareMetalHost](t, mustRenderManifests(t, in).Public[machineAPI+"hosts-00.yaml"]).Name, "m0")
	in.Masters, in.Arbiters, in.Workers = nil, nil, nil
	equal(t, "files without hosts", short(mustRenderManifests(t, in).Public), infrastructureFile)
}

func TestTheClusterImagesNoMasterAndWaitsWithTheWorkers(t *testing.T) {
	in := forRelease("4.19")
	anArbiter(&in)
	in.Addresses = []HostSetting[List]{{Text{"", "M0"}, list("", "192.0.2.77")}}
	rendered := mustRenderManifests(t, in).Public
	for file, want := range map[string]metal3.HardwareDetails{
		"hosts-0":         {Hostname: "m0", NIC: []metal3.NIC{{IP: "192.0.2.77"}}},
		"arbiter_hosts-0": {Hostname: "m2", NIC: []metal3.NIC{{IP: "192.0.2.22"}, {IP: "2001:db8::22"}}},
	} {
		host := decode[metal3.BareMetalHost](t, rendered[machineAPI+file+".yaml"])
		equal(t, "details", decode[metal3.HardwareDetails](t, host.Annotations[metal3.HardwareDetailsAnnotation]), want)
		equal(t, "external, not inspected, nothing to deploy", []bool{host.Spec.ExternallyProvisioned, host.Annotations[metal3.InspectAnnotationPrefix] == "disabled", !host.NeedsProvisioning()},
			[]bool{true, true, true})
		equal(t, "role", host.Labels[roleLabel], controlPlaneLabel)
	}
	arbiter := decode[machines.Machine](t, rendered[machineAPI+"arbiter-machines-0.yaml"])
	equal(t, "arbiter", arbiter.Name+" "+decodeProviderSpec(t, arbiter.Spec.ProviderSpec.Value).UserData.Name, "ostest-x7k2p-arbiter-0 arbiter-user-data-managed")
	worker := decode[metal3.BareMetalHost](t, rendered[machineAPI+"hosts-2.yaml"])
	equal(t, "worker", worker.Annotations, map[string]string{metal3.PausedAnnotation: ""})
	equal(t, "its disk", worker.Spec.RootDeviceHints, &metal3.RootDeviceHints{})
}

func TestTopologies(t *testing.T) {
	fenced := func(in *ManifestsInput) { in.Masters, in.Fencing = in.Masters[:2], true }
	unlisted := func(masters, arbiters string) func(*ManifestsInput) {
		return func(in *ManifestsInput) {
			in.Masters, in.Workers, in.MasterReplicas.Value, in.ArbiterReplicas.Value = nil, nil, masters, arbiters
		}
	}
	for _, row := range []struct {
		edit          func(*ManifestsInput)
		workers, want string
	}{
		{anArbiter, "0", "HighlyAvailableArbiter HighlyAvailable"},
		{fenced, "0", "DualReplica HighlyAvailable"},
		{fenced, "1", "DualReplica SingleReplica"},
		{unlisted("1", ""), "0", "SingleReplica SingleReplica"},
		{unlisted("2", "1"), "2", "HighlyAvailableArbiter HighlyAvailable"},
		{unlisted("", ""), "0", "HighlyAvailable HighlyAvailable"},
	} {
		in := forRelease("4.19")
		in.WorkerReplicas.Value = row.workers
		row.edit(&in)
		rendered := mustRenderManifests(t, in).Public
		status := decode[config.Infrastructure](t, rendered[infrastructureFile]).Status
		equal(t, "topologies", fmt.Sprint(status.ControlPlaneTopology, " ", status.InfrastructureTopology), row.want)
		equal(t, "masters are detached", strings.Contains(rendered[machineAPI+"hosts-0.yaml"], metal3.DetachedAnnotation), in.Fencing)
	}
}

func TestInfrastructureCarriesWhatTheInstallersDoes(t *testing.T) {
	in := forRelease("4.19")
	in.Cluster.LoadBalancer.Value, in.Cluster.DNSRecords.Value, in.Cluster.CPUPartitioning.Value = "UserManaged", "external", "allnodes"
	got := decode[config.Infrastructure](t, mustRenderManifests(t, in).Public[infrastructureFile])
	equal(t, "status", fmt.Sprintln(got.Status.CPUPartitioning, got.Status.PlatformStatus.BareMetal.DNSRecordsType), "AllNodes External\n")
	equal(t, "spec", got.Spec.PlatformSpec.BareMetal, &config.BareMetalPlatformSpec{
		APIServerInternalIPs: []config.IP{"192.0.2.5", "2001:db8::5"}, IngressIPs: []config.IP{"192.0.2.4", "2001:db8::4"},
		MachineNetworks: []config.CIDR{"192.0.2.0/24", "2001:db8::/64"},
	})

	in.Cluster.Platform.Value, in.Version.Value = "openstack", "4.15"
	got = decode[config.Infrastructure](t, mustRenderManifests(t, in).Public[infrastructureFile])
	equal(t, "spec on OpenStack", got.Spec, config.InfrastructureSpec{
		CloudConfig:  config.ConfigMapFileReference{Name: "cloud-provider-config", Key: "config"},
		PlatformSpec: config.PlatformSpec{Type: config.OpenStackPlatformType, OpenStack: &config.OpenStackPlatformSpec{}},
	})
}

func TestUserDataHasItsReleasesName(t *testing.T) {
	for release, want := range map[string]string{"4.9": "worker-user-data", "4.10": "worker-user-data-managed"} {
		in := forRelease(release)
		singleStack(&in)
		set := decode[machines.MachineSet](t, mustRenderManifests(t, in).Public[machineAPI+"worker-machineset-0.yaml"])
		equal(t, release, decodeProviderSpec(t, set.Spec.Template.Spec.ProviderSpec.Value).UserData.Name, want)
	}
}

func TestAReleaseRefusesWhatItLacks(t *testing.T) {
	asItIs := func(*ManifestsInput) {}
	address := func(ip string) func(*ManifestsInput) {
		return func(in *ManifestsInput) {
			in.Addresses = []HostSetting[List]{{Text{"addresses", "m2"}, list("addresses", ip)}}
		}
	}
	for _, row := range []struct {
		release        string
		edit           func(*ManifestsInput)
		path, fragment string
	}{
		{"4.2", asItIs, "version", "If you wrote 4.20, put it in quotes"},
		{"stable-4.19", asItIs, "version", "not a release"},
		{"4.9", func(in *ManifestsInput) { in.Image = nil }, "custom", "without an image needs OpenShift 4.10, but version is 4.9"},
		{"4.11", func(in *ManifestsInput) { in.Cluster.APIVIPs = dualStack().APIVIPs }, "api", "4.12"},
		{"4.12", func(in *ManifestsInput) { in.Cluster.LoadBalancer.Value = "UserManaged" }, "balancer", "4.13"},
		{"4.12", func(in *ManifestsInput) { in.Cluster.CPUPartitioning.Value = "AllNodes" }, "cpus", "4.13"},
		{"4.18", twoMasters, "masters", "4.19"},
		{"4.18", func(in *ManifestsInput) { in.Arbiters = hostInputs(40, "a0") }, "arbiters", "4.19"},
		{"", address("192.0.2.77"), "addresses", "needs version"},
		{"4.19", address("203.0.113.1"), "addresses", "outside"},
		{"4.19", address("192.0.2.20"), "addresses", "same as m0.addresses"},
	} {
		in := forRelease(row.release)
		singleStack(&in)
		row.edit(&in)
		_, err := RenderManifests(in)
		blames(t, err, row.path, row.fragment)
	}
}

func TestManifestsWarn(t *testing.T) {
	for want, edit := range map[string]func(*ManifestsInput){
		"balancer is UserManaged, which a cluster keeps for life": func(in *ManifestsInput) { in.Cluster.LoadBalancer.Value = "UserManaged" },
		"TechPreviewNoUpgrade":            func(in *ManifestsInput) { in.Version.Value, in.Cluster.LoadBalancer.Value = "4.15", "UserManaged" },
		"cpus is AllNodes":                func(in *ManifestsInput) { in.Cluster.CPUPartitioning.Value = "AllNodes" },
		"topology cannot be changed":      twoMasters,
		"nobody holds the ingress VIP":    func(in *ManifestsInput) { in.Workers, in.WorkerReplicas.Value = nil, "1" },
		"No address is known for m1,":     func(in *ManifestsInput) { in.Masters[1].Addresses.Items = nil },
		"apply the networkConfig of m0. ": func(in *ManifestsInput) { in.Version.Value, in.Masters[0].NetworkConfig = "4.13", "routes: {}" },
	} {
		in := forRelease("4.19")
		edit(&in)
		if warnings := mustRenderManifests(t, in).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0].Detail, want) {
			t.Errorf("got the warnings %q, want one with %q", warnings, want)
		}
	}
}
