package cluster

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	config "github.com/openshift/api/config/v1"
	machines "github.com/openshift/api/machine/v1beta1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const workerImage = "http://172.22.0.3:6181/images/os.qcow2/cached-os.qcow2"

func manifestsInput() ManifestsInput {
	return ManifestsInput{
		Cluster: dualStack(), Masters: hostInputs(20, "m0", "m1", "m2"), Workers: hostInputs(30, "w0", "w1"),
		MastersPath: "masters", ArbitersPath: "arbiters", Version: Text{Path: "version"},
		InfrastructureName: Text{"infra", "ostest-x7k2p"}, WorkerReplicas: Text{Path: "replicas"}, CustomDeploy: Text{Path: "custom"},
		Image:        &ImageInput{Text{"url", workerImage}, Text{"checksum", workerImage + ".md5sum"}},
		BootstrapIPs: []Text{{"bootstrap", "172.22.0.2"}, {"provider", "fd00::2"}},
	}
}

func mustRenderManifests(t testing.TB, in ManifestsInput) Manifests {
	t.Helper()
	rendered, err := RenderManifests(in)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

func label(key, value string) []LabelInput {
	return []LabelInput{{Text{"key", key}, Text{"value", value}}}
}

// People write these to files with Terraform, so other bytes would be a change in their plan.
func TestManifestsAreTheSameInEveryRelease(t *testing.T) {
	rendered := mustRenderManifests(t, manifestsInput())
	equal(t, "digest", fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, rendered.Public, rendered.Secrets))), "f0a76180d91dfec5")
}

func TestManifestFiles(t *testing.T) {
	in := manifestsInput()
	in.Masters, in.Workers = in.Masters[:1], in.Workers[:1]
	in.Workers[0].NetworkConfig = "interfaces: []\n"
	rendered := mustRenderManifests(t, in)
	equal(t, "public files", slices.Sorted(maps.Keys(rendered.Public)), []string{
		"00-infrastructure.yaml", "20-host-m0.yaml", "20-host-w0.yaml", "30-machine-master-0.yaml", "40-machineset-worker-0.yaml",
	})
	equal(t, "secret files", slices.Sorted(maps.Keys(rendered.Secrets)), []string{
		"10-m0-bmc-secret.yaml", "10-w0-bmc-secret.yaml", "10-w0-network-config-secret.yaml",
	})
	host := decode[metal3.BareMetalHost](t, rendered.Public["20-host-w0.yaml"])
	login := decode[core.Secret](t, rendered.Secrets["10-"+host.Spec.BMC.CredentialsName+".yaml"])
	equal(t, "login", fmt.Sprintf("%s %s/%s %s", kindOf(login.TypeMeta), login.Namespace, login.Name, login.Data),
		"v1 Secret openshift-machine-api/w0-bmc-secret map[password:hunter30 username:admin30]")
	nmstate := decode[core.Secret](t, rendered.Secrets["10-"+host.Spec.PreprovisioningNetworkDataName+".yaml"])
	equal(t, "nmstate", string(nmstate.Data["nmstate"]), "interfaces: []\n")
	equal(t, "topology", decode[config.Infrastructure](t, rendered.Public["00-infrastructure.yaml"]).Status.ControlPlaneTopology,
		config.SingleReplicaTopologyMode)
}

func TestInfrastructureOnBareMetal(t *testing.T) {
	infrastructure := decode[config.Infrastructure](t, mustRenderManifests(t, manifestsInput()).Public["00-infrastructure.yaml"])
	equal(t, "object", kindOf(infrastructure.TypeMeta)+" "+infrastructure.Name, "config.openshift.io/v1 Infrastructure cluster")
	equal(t, "status", infrastructure.Status, config.InfrastructureStatus{
		InfrastructureName: "ostest-x7k2p", Platform: config.BareMetalPlatformType, EtcdDiscoveryDomain: "ostest.example.com",
		APIServerURL: "https://api.ostest.example.com:6443", APIServerInternalURL: "https://api-int.ostest.example.com:6443",
		ControlPlaneTopology: config.HighlyAvailableTopologyMode, InfrastructureTopology: config.HighlyAvailableTopologyMode,
		PlatformStatus: &config.PlatformStatus{Type: config.BareMetalPlatformType, BareMetal: &config.BareMetalPlatformStatus{
			APIServerInternalIP: "192.0.2.5", APIServerInternalIPs: []string{"192.0.2.5", "2001:db8::5"},
			IngressIP: "192.0.2.4", IngressIPs: []string{"192.0.2.4", "2001:db8::4"}, NodeDNSIP: "192.0.2.3",
			MachineNetworks: []config.CIDR{"192.0.2.0/24", "2001:db8::/64"},
			LoadBalancer:    &config.BareMetalPlatformLoadBalancer{Type: config.LoadBalancerTypeOpenShiftManagedDefault},
		}},
	})
}

func TestInfrastructureOnOpenStack(t *testing.T) {
	in := ManifestsInput{Cluster: dualStack()}
	in.Cluster.Platform.Value, in.Cluster.CloudName.Value, in.Cluster.LoadBalancer.Value, in.Cluster.DNSVIP.Value = "openstack", "lab", "usermanaged", ""
	rendered := mustRenderManifests(t, in)
	equal(t, "files", len(rendered.Public)+len(rendered.Secrets), 1)
	equal(t, "status", decode[config.Infrastructure](t, rendered.Public["00-infrastructure.yaml"]).Status.PlatformStatus,
		&config.PlatformStatus{Type: config.OpenStackPlatformType, OpenStack: &config.OpenStackPlatformStatus{
			APIServerInternalIP: "192.0.2.5", APIServerInternalIPs: []string{"192.0.2.5", "2001:db8::5"}, CloudName: "lab",
			IngressIP: "192.0.2.4", IngressIPs: []string{"192.0.2.4", "2001:db8::4"},
			MachineNetworks: []config.CIDR{"192.0.2.0/24", "2001:db8::/64"},
			LoadBalancer:    &config.OpenStackPlatformLoadBalancer{Type: config.LoadBalancerTypeUserManaged},
		}})
}

func TestNoMachineCanClaimOrReimageAMaster(t *testing.T) {
	in, spins := manifestsInput(), false
	in.Masters[0].Index = 9
	in.Masters[0].RootDeviceHints = hardware.RootDeviceHints{WWN: "0x50", SerialNumber: "007", MinSizeGigabytes: 120, Rotational: &spins}
	rendered := mustRenderManifests(t, in)

	host := decode[metal3.BareMetalHost](t, rendered.Public["20-host-m0.yaml"])
	equal(t, "kind", kindOf(host.TypeMeta), "metal3.io/v1alpha1 BareMetalHost")
	own := decode[machines.Machine](t, rendered.Public["30-machine-master-2.yaml"])
	equal(t, "spec", host.Spec, metal3.BareMetalHostSpec{
		Online: true, ExternallyProvisioned: true, BootMACAddress: "52:54:00:00:00:20", BootMode: metal3.UEFI,
		BMC:             metal3.BMCDetails{Address: "redfish://198.51.100.20", CredentialsName: "m0-bmc-secret"},
		RootDeviceHints: &metal3.RootDeviceHints{WWN: "0x50", SerialNumber: "007", MinSizeGigabytes: 120, Rotational: &spins},
		ConsumerRef:     &core.ObjectReference{APIVersion: own.APIVersion, Kind: own.Kind, Namespace: own.Namespace, Name: own.Name},
	})
	equal(t, "Machine", kindOf(own.TypeMeta)+" "+own.Name, "machine.openshift.io/v1beta1 Machine ostest-x7k2p-master-2")
	equal(t, "masters' user data", decodeProviderSpec(t, own.Spec.ProviderSpec.Value).UserData.Name, "master-user-data-managed")

	set := decode[machines.MachineSet](t, rendered.Public["40-machineset-worker-0.yaml"])
	spec := decodeProviderSpec(t, set.Spec.Template.Spec.ProviderSpec.Value)
	worker := decode[metal3.BareMetalHost](t, rendered.Public["20-host-w0.yaml"])
	selects := func(wanted, has map[string]string) bool {
		return labels.SelectorFromSet(wanted).Matches(labels.Set(has))
	}
	equal(t, "the MachineSet selects a master's host, a worker's, a master's Machine and its own", []bool{
		selects(spec.HostSelector.MatchLabels, host.Labels), selects(spec.HostSelector.MatchLabels, worker.Labels),
		selects(set.Spec.Selector.MatchLabels, own.Labels), selects(set.Spec.Selector.MatchLabels, set.Spec.Template.Labels),
	}, []bool{false, true, false, true})
	equal(t, "the worker is taken", worker.Spec.ExternallyProvisioned || worker.Spec.ConsumerRef != nil, false)
	equal(t, "workers", fmt.Sprintln(*set.Spec.Replicas, spec.Image, spec.CustomDeploy, spec.UserData.Name),
		"2 {"+workerImage+" "+workerImage+".md5sum} {} worker-user-data-managed\n")
}

func TestMachinesWithoutAnImageUseCustomDeploy(t *testing.T) {
	in := manifestsInput()
	in.Image = nil
	set := decode[machines.MachineSet](t, mustRenderManifests(t, in).Public["40-machineset-worker-0.yaml"])
	spec := decodeProviderSpec(t, set.Spec.Template.Spec.ProviderSpec.Value)
	equal(t, "content", fmt.Sprint(spec.Image, spec.CustomDeploy), "{ } {install_coreos}")
}

func TestMoreReplicasThanFreeHostsIsAWarning(t *testing.T) {
	for name, row := range map[string]struct {
		edit func(*ManifestsInput)
		free string
	}{
		"enough":       {func(*ManifestsInput) {}, ""},
		"too many":     {func(in *ManifestsInput) { in.WorkerReplicas.Value = "3" }, "is 2."},
		"spare master": {func(in *ManifestsInput) { in.Workers[0].Role.Value = "master" }, "is 1."},
		"selector": {func(in *ManifestsInput) {
			in.HostSelector = &SelectorInput{Labels: label("rack", "a")}
			in.HostLabels = []HostSetting[[]LabelInput]{{Text{"", "W1"}, label("rack", "a")}, {Text{"", "m0"}, label("rack", "a")}}
		}, "is 1."},
	} {
		in := manifestsInput()
		in.WorkerReplicas.Value = "2"
		row.edit(&in)
		if warning := fmt.Sprint(mustRenderManifests(t, in).Warnings); (warning == "[]") != (row.free == "") || !strings.Contains(warning, row.free) {
			t.Errorf("%s: got the warning %q, want one with %q", name, warning, row.free)
		}
	}
}

func TestSelectorsAgreeWithKubernetes(t *testing.T) {
	for _, operator := range []string{"In", "NotIn", "Exists", "DoesNotExist", "=", "==", "!=", "Gt", "Lt"} {
		for _, values := range [][]string{{}, {"5"}, {"a"}, {"5", "7"}} {
			in := manifestsInput()
			in.HostSelector = &SelectorInput{Expressions: []ExpressionInput{{Text{"key", "rack"}, Text{"operator", operator}, list("values", values...)}}}
			spelling, _ := parseOperator(operator)
			theirs, refusal := labels.NewRequirement("rack", selection.Operator(spelling), values)
			rendered, err := RenderManifests(in)
			if equal(t, fmt.Sprint("refusal of ", operator, values), err != nil, refusal != nil); err != nil {
				continue
			}
			set := decode[machines.MachineSet](t, rendered.Public["40-machineset-worker-0.yaml"])
			written := decodeProviderSpec(t, set.Spec.Template.Spec.ProviderSpec.Value).HostSelector.MatchExpressions[0]
			equal(t, "expression", fmt.Sprintln(written.Key, written.Operator, written.Values), fmt.Sprintln("rack", spelling, values))
			for _, has := range []map[string]string{{}, {"rack": "4"}, {"rack": "5"}, {"rack": "7"}, {"rack": "a"}} {
				equal(t, fmt.Sprint(operator, values, has), in.HostSelector.parse(new(Problems)).matches(has), theirs.Matches(labels.Set(has)))
			}
		}
	}
}

func TestManifestsRefuse(t *testing.T) {
	for _, row := range []struct {
		edit           func(*ManifestsInput)
		path, fragment string
	}{
		{func(in *ManifestsInput) { in.Image.URL.Value = "http://172.22.0.2:80/os" }, "url", "bootstrap host"},
		{func(in *ManifestsInput) { in.Image.Checksum.Value = "HTTP://[FD00:0::2]/os.md5sum" }, "checksum", "bootstrap host"},
		{func(in *ManifestsInput) { in.Image.URL.Value = "http://u:p@172.22.0.3/os" }, "url", "credentials"},
		{func(in *ManifestsInput) { in.Image.Checksum.Value = "abc" }, "checksum", "URL"},
		{func(in *ManifestsInput) { in.CustomDeploy.Value = "install_coreos" }, "custom", "conflicts"},
		{func(in *ManifestsInput) { in.WorkerReplicas.Value = "-1" }, "replicas", "whole number"},
		{func(in *ManifestsInput) { in.InfrastructureName.Value = strings.Repeat("a", 55) }, "infra", "at most 54"},
		{func(in *ManifestsInput) { in.Workers[0].BootMAC.Value = in.Masters[1].BootMAC.Value }, "w0.mac", "same as m1.mac"},
		{func(in *ManifestsInput) { in.Workers[0].Password.Value = "" }, "w0.password", "required"},
		{func(in *ManifestsInput) { in.HostSelector = &SelectorInput{Path: "selector"} }, "selector", "empty"},
		{func(in *ManifestsInput) { in.HostSelector = &SelectorInput{Labels: label("a b", "c")} }, "key", "label's key"},
		{func(in *ManifestsInput) { in.HostLabels = []HostSetting[[]LabelInput]{{Host: Text{"labels", "w9"}}} }, "labels", "no such host"},
		{func(in *ManifestsInput) {
			in.HostLabels = []HostSetting[[]LabelInput]{{Text{"labels", "m0"}, label(roleLabel, "worker")}}
		}, "key", "role"},
	} {
		in := manifestsInput()
		row.edit(&in)
		_, err := RenderManifests(in)
		blames(t, err, row.path, row.fragment)
	}
}

func TestImageAtTheAPIVIPOutlivesTheBootstrapHost(t *testing.T) {
	in := manifestsInput()
	in.BootstrapIPs, in.Image.URL.Value, in.Image.Checksum.Value = []Text{{"", "192.0.2.5"}}, "http://192.0.2.5:6181/os", strings.Repeat("A", 32)
	own := decode[machines.Machine](t, mustRenderManifests(t, in).Public["30-machine-master-0.yaml"])
	equal(t, "image", fmt.Sprint(decodeProviderSpec(t, own.Spec.ProviderSpec.Value).Image), "{http://192.0.2.5:6181/os "+strings.Repeat("a", 32)+"}")
}

var breakouts = []string{
	"a", "yes", "0x1f", "1e3", "null", "a\nkind: Pod", `a" b: "c`, `a\`, "a: {b}", "#a", "*a", "a\u0085b\u2028c", "a\x7fb", "a }\n}", "$(a)", "{{ a }}", "é😀",
}

// FuzzManifests puts one text into one field. It must be refused, or come back out as it went in.
func FuzzManifests(f *testing.F) {
	type decoded struct {
		infrastructure config.Infrastructure
		host           metal3.BareMetalHost
		login          core.Secret
		spec           providerSpec
	}
	name := func(text string) string { return strings.ToLower(strings.TrimSuffix(usertext.Trim(text), ".")) }
	fields := []struct {
		set    func(*ManifestsInput, string)
		get    func(decoded) string
		normal func(string) string
	}{
		{func(in *ManifestsInput, s string) { in.Workers[0].Name.Value = s }, func(d decoded) string { return d.host.Name }, name},
		{func(in *ManifestsInput, s string) { in.InfrastructureName.Value = s }, func(d decoded) string { return d.infrastructure.Status.InfrastructureName }, name},
		{func(in *ManifestsInput, s string) { in.Workers[0].Username.Value = s }, func(d decoded) string { return string(d.login.Data["username"]) }, usertext.Trim},
		{func(in *ManifestsInput, s string) { in.Workers[0].Password.Value = "<" + s + ">" }, func(d decoded) string { return string(d.login.Data["password"]) },
			func(s string) string { return "<" + s + ">" }},
		{func(in *ManifestsInput, s string) { in.Workers[0].RootDeviceHints.Model = usertext.Trim(s) }, func(d decoded) string { return d.host.Spec.RootDeviceHints.Model }, usertext.Trim},
		{func(in *ManifestsInput, s string) { in.Workers[0].BMCAddress.Value = "redfish://bmc/" + s + "x" }, func(d decoded) string { return d.host.Spec.BMC.Address },
			func(s string) string { return "redfish://bmc/" + s + "x" }},
		{func(in *ManifestsInput, s string) { in.Image.URL.Value = "http://mirror/" + s }, func(d decoded) string { return d.spec.Image.URL },
			func(s string) string { return usertext.Trim("http://mirror/" + s) }},
		{func(in *ManifestsInput, s string) { in.Image, in.CustomDeploy.Value = nil, s }, func(d decoded) string { return d.spec.CustomDeploy.Method }, usertext.Trim},
		{func(in *ManifestsInput, s string) { in.HostSelector = &SelectorInput{Labels: label("k", s)} }, func(d decoded) string { return d.spec.HostSelector.MatchLabels["k"] }, usertext.Trim},
	}
	for field := range fields {
		for _, text := range breakouts {
			f.Add(uint(field), text)
		}
	}
	f.Fuzz(func(t *testing.T, choice uint, text string) {
		// Terraform's strings are valid UTF-8, and a blank one means the default.
		text = strings.ToValidUTF8(text, "?")
		if usertext.Trim(text) == "" {
			text = "a"
		}
		field, in := fields[choice%uint(len(fields))], manifestsInput()
		in.Masters, in.Workers = nil, in.Workers[:1]
		field.set(&in, text)
		rendered, err := RenderManifests(in)
		if err != nil {
			return
		}
		host := name(in.Workers[0].Name.Value)
		set := decode[machines.MachineSet](t, rendered.Public["40-machineset-worker-0.yaml"])
		equal(t, "value", field.get(decoded{
			decode[config.Infrastructure](t, rendered.Public["00-infrastructure.yaml"]),
			decode[metal3.BareMetalHost](t, rendered.Public["20-host-"+host+".yaml"]),
			decode[core.Secret](t, rendered.Secrets["10-"+host+"-bmc-secret.yaml"]),
			decodeProviderSpec(t, set.Spec.Template.Spec.ProviderSpec.Value),
		}), field.normal(text))
	})
}
