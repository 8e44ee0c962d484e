package cluster

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	ignition "github.com/coreos/ignition/v2/config/v3_2"
	core "k8s.io/api/core/v1"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// What the files do when they run is the subject of "make test-network".

func servicesInput() ServicesInput {
	return ServicesInput{
		Cluster: dualStack(), Masters: hostInputs(20, "m0", "m1", "m2"), Workers: hostInputs(30, "w0"), MastersPath: "masters",
		BootstrapAddresses: list("bootstrap", "192.0.2.9", "2001:db8::9"), Interface: Text{"interface", "br-ex"}, VRRP: Text{Path: "vrrp"},
		Images:     map[string]string{keepalivedTag: "localhost/keepalived", haproxyTag: "localhost/haproxy", coreDNSTag: "localhost/coredns"},
		ImagesPath: "images", DNSUpstreams: list("upstreams", "192.0.2.1"), EtcdRecords: true, CAPEM: Text{"ca", rootCA},
		Revision: Text{"revision", revision},
	}
}

func mustRenderServices(t testing.TB, in ServicesInput) Services {
	t.Helper()
	rendered, err := RenderServices(in)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

func baseNames(files map[string]string) (all []string) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		all = append(all, path.Base(file))
	}
	return all
}

func TestRouterIDsAreOpenShifts(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"ostest":    {"api": 14, "ingress": 93, "dns": 10},
		"mycluster": {"api": 74, "ingress": 137, "dns": 70},
	} {
		in := dualStack()
		in.Name.Value = name
		equal(t, name, controlPlane{Cluster: in.parse(new(Problems))}.routerIDs(), want)
	}
	for n := range 2000 {
		in := dualStack()
		in.Name.Value = fmt.Sprint("cluster-", n)
		ids := slices.Sorted(maps.Values(controlPlane{Cluster: in.parse(new(Problems))}.routerIDs()))
		if len(slices.Compact(slices.Clone(ids))) != 3 || ids[0] < 1 || ids[2] > 255 {
			t.Errorf("%s has the router IDs %v", in.Name.Value, ids)
		}
	}
}

func TestPodsNeedNoClusterNetwork(t *testing.T) {
	rendered := mustRenderServices(t, servicesInput())
	equal(t, "bootstrap pods", baseNames(rendered.Bootstrap.StaticPods), []string{"coredns.yaml", "keepalived.yaml"})
	equal(t, "master pods", baseNames(rendered.Masters["m0"].StaticPods), []string{"coredns.yaml", "haproxy.yaml", "keepalived.yaml"})
	for _, manifest := range rendered.Masters["m0"].StaticPods {
		pod := decode[core.Pod](t, manifest)
		equal(t, pod.Name, fmt.Sprintln(kindOf(pod.TypeMeta), pod.Namespace, pod.Spec.HostNetwork, pod.Spec.PriorityClassName, pod.Spec.HostAliases[0]),
			"v1 Pod kube-system true system-node-critical {192.0.2.5 [api-int.ostest.example.com]}\n")
		equal(t, "tolerations", pod.Spec.Tolerations, []core.Toleration{{Operator: core.TolerationOpExists}})
		volumes := map[string]bool{}
		for _, volume := range pod.Spec.Volumes {
			volumes[volume.Name] = true
		}
		equal(t, "distinct volumes", len(volumes), len(pod.Spec.Volumes))
		for _, container := range pod.Spec.Containers {
			equal(t, "image", container.Image, "localhost/"+pod.Name)
			equal(t, "environment", container.Env, []core.EnvVar{
				{Name: "KUBERNETES_SERVICE_HOST", Value: "api-int.ostest.example.com"}, {Name: "KUBERNETES_SERVICE_PORT", Value: "6443"},
			})
		}
	}
}

func TestIgnitionWritesTheFilesAndMergesWithThePointer(t *testing.T) {
	rendered := mustRenderServices(t, servicesInput())
	for _, host := range []HostServices{*rendered.Bootstrap, rendered.Masters["m1"]} {
		written, want := map[string]string{}, maps.Clone(host.Files)
		maps.Copy(want, host.StaticPods)
		for _, file := range validIgnition(t, host.Ignition).Storage.Files {
			written[file.Path] = inlined(t, file.Contents)
		}
		equal(t, "files", written, want)
	}
	alone, _ := pointer("192.0.2.5", "master", rootCA)
	master := rendered.Masters["m1"]
	merged := ignition.Merge(validIgnition(t, master.Ignition), validIgnition(t, alone))
	equal(t, "files of the user data", validIgnition(t, master.UserData).Storage, merged.Storage)
	equal(t, "its pointer", validIgnition(t, master.UserData).Ignition, validIgnition(t, alone).Ignition)
}

// A provider that renders other bytes plans to reimage masters. So a change to the
// services needs a new revision, and one to the pointer needs an argument that asks for it.
func TestUserDataIsTheSameInEveryRelease(t *testing.T) {
	alone, _ := pointer("192.0.2.5", "master", rootCA)
	digest := func(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
	equal(t, "digests", []string{digest(alone), digest(mustRenderServices(t, servicesInput()).Masters["m0"].UserData)},
		[]string{"b236ccd1f2ea7c27", "b2606ab1952629ab"})

	named, _ := PointerIgnition(Text{Value: "192.0.2.5"}, Text{Value: "master"}, Text{Value: rootCA}, &PointerHost{Name: Text{Value: "m0"}, NetworkConfig: Text{Value: "interfaces: []\n"}})
	equal(t, "digest with a host", digest(named), "5783ecaf4a3c80a9")
}

func TestWorkersAreInAMastersFilesOnlyIfListed(t *testing.T) {
	in := servicesInput()
	with := mustRenderServices(t, in)
	in.Addresses = []HostSetting[List]{{Text{"", "w0"}, list("", "192.0.2.77")}}
	if hosts := mustRenderServices(t, in).Masters["m0"].Files[configDir+"/hosts"]; !strings.Contains(hosts, "192.0.2.77 w0.ostest.example.com w0\n") {
		t.Errorf("the worker has no name in:\n%s", hosts)
	}
	in.Workers, in.Addresses = nil, nil
	equal(t, "masters without the worker", mustRenderServices(t, in).Masters, with.Masters)
}

func TestUserManagedBalancerLeavesOnlyCoreDNS(t *testing.T) {
	in := servicesInput()
	in.Cluster.LoadBalancer.Value, in.Interface.Value, in.BootstrapAddresses, in.DNSUpstreams = "UserManaged", "", List{}, List{}
	in.Images = map[string]string{coreDNSTag: "localhost/coredns"}
	rendered := mustRenderServices(t, in)
	for _, host := range []HostServices{*rendered.Bootstrap, rendered.Masters["m0"]} {
		equal(t, "files", append(baseNames(host.Files), baseNames(host.StaticPods)...), []string{"Corefile", "hosts", "coredns.yaml"})
	}
}

func TestEachHostHasItsOwnInterface(t *testing.T) {
	in := servicesInput()
	in.BootstrapInterface, in.Interfaces = Text{"", "ens3"}, []HostSetting[Text]{{Text{"", "m1"}, Text{"", "bond0.12"}}}
	rendered := mustRenderServices(t, in)
	for want, host := range map[string]HostServices{"ens3": *rendered.Bootstrap, "br-ex": rendered.Masters["m0"], "bond0.12": rendered.Masters["m1"]} {
		equal(t, "interfaces", slices.Compact(regexp.MustCompile(`interface \S+`).FindAllString(host.Files[configDir+"/keepalived.conf"], -1)),
			[]string{"interface " + want})
	}
}

func ingressOn(names ...string) *List {
	hosts := list("ingress_hosts", names...)
	return &hosts
}

func TestTheIngressVIPCanBeOnWorkers(t *testing.T) {
	in := servicesInput()
	equal(t, "warnings by default", len(mustRenderServices(t, in).Warnings), 1)
	in.IngressHosts = ingressOn()
	equal(t, "warnings with no host", len(mustRenderServices(t, in).Warnings), 1)

	in.IngressHosts = ingressOn("W0", "m1")
	rendered := mustRenderServices(t, in)
	equal(t, "warnings", rendered.Warnings, nil)
	instances := func(host HostServices) string {
		return strings.Join(regexp.MustCompile(`\w+_ipv4`).FindAllString(host.Files[configDir+"/keepalived.conf"], -1), " ")
	}
	worker := rendered.Workers["w0"]
	equal(t, "instances", []string{instances(rendered.Masters["m0"]), instances(rendered.Masters["m1"]), instances(worker)},
		[]string{"api_ipv4 dns_ipv4", "api_ipv4 dns_ipv4 ingress_ipv4", "ingress_ipv4"})
	equal(t, "worker's pods", baseNames(worker.StaticPods), []string{"coredns.yaml", "keepalived.yaml"})
	equal(t, "its pointer", *validIgnition(t, worker.UserData).Ignition.Config.Merge[0].Source, "https://192.0.2.5:22623/config/worker")
}

func TestAControlPlaneWithNoBootstrapHost(t *testing.T) {
	in := servicesInput()
	in.BootstrapAddresses.Items = nil
	in.Cluster.APIVIPs = list("api", "2001:db8::5", "192.0.2.5")
	in.Images = map[string]string{"keepalived": "localhost/a", "haproxy": "localhost/b", "coredns": "localhost/c"}
	rendered := mustRenderServices(t, in)
	equal(t, "bootstrap host", rendered.Bootstrap, nil)
	master := rendered.Masters["m0"]
	pod := decode[core.Pod](t, master.StaticPods[podDir+"/haproxy.yaml"])
	equal(t, "pod", fmt.Sprintln(pod.Namespace, pod.Spec.Containers[0].Image, pod.Spec.Containers[0].Command), "kube-system localhost/b [haproxy]\n")
	for file, want := range map[string]string{
		configDir + "/keepalived.conf":                              "192.0.2.5/32 label vip\n",
		"/etc/NetworkManager/conf.d/90-control-plane-services.conf": "servers=2001:db8::20,192.0.2.1\n",
	} {
		if !strings.Contains(master.Files[file], want) {
			t.Errorf("%s lacks %q:\n%s", file, want, master.Files[file])
		}
	}
}

// keepalived 2.3 disables a script whose folder is a link, and older ones would not show that.
func TestNoCheckRunsFromAFolderThatMayBeALink(t *testing.T) {
	for _, config := range []string{
		mustRenderServices(t, servicesInput()).Masters["m0"].Files[configDir+"/keepalived.conf"], mustRenderAPIVIP(t, apiVIPInput())[configDir+"/vip.conf"],
	} {
		equal(t, "programs", slices.Compact(regexp.MustCompile(`script "\S+`).FindAllString(config, -1)), []string{`script "/usr/bin/env`})
	}
}

func TestServicesRefuse(t *testing.T) {
	for _, row := range []struct {
		edit           func(*ServicesInput)
		path, fragment string
	}{
		{func(in *ServicesInput) { delete(in.Images, haproxyTag) }, "images", "tag haproxy-router"},
		{func(in *ServicesInput) { in.Interface.Value = "" }, "interface", "required"},
		{func(in *ServicesInput) { in.Masters[1].Addresses.Items = in.Masters[1].Addresses.Items[:1] }, "m1.addresses", "needs an IPv6 address"},
		{func(in *ServicesInput) { in.Masters[1].Addresses.Items[0].Value = "192.0.2.5" }, "m1.addresses", "same as the api VIP"},
		{func(in *ServicesInput) { in.Masters[1].Addresses.Items[0].Value = "192.0.2.20" }, "m1.addresses", "same as m0.addresses"},
		{func(in *ServicesInput) { in.Masters[1].Addresses.Items[0].Value = "203.0.113.1" }, "m1.addresses", "outside"},
		{func(in *ServicesInput) { in.Masters[1].Addresses.Items[0].Value = "192.0.2.21/24" }, "m1.addresses[0]", "CIDR"},
		{func(in *ServicesInput) { in.BootstrapAddresses.Items = in.BootstrapAddresses.Items[:1] }, "bootstrap", `vrrp = "multicast"`},
		{func(in *ServicesInput) { in.Revision.Value = "" }, "revision", "1, which was the default"},
		{func(in *ServicesInput) { in.Revision.Value = "1" }, "revision", "set revision = 3"},
		{func(in *ServicesInput) { in.Revision.Value = "2" }, "revision", `on_change = "ignore"`},
		{func(in *ServicesInput) { in.Revision.Value = "4" }, "revision", "newer provider"},
		{func(in *ServicesInput) { in.IngressHosts = ingressOn("w9") }, "ingress_hosts[0]", "no such host"},
		{func(in *ServicesInput) { in.IngressHosts, in.Workers[0].Addresses.Items = ingressOn("w0"), nil }, "w0.addresses", "needs an IPv4"},
		{func(in *ServicesInput) { in.IngressHealthURL = Text{"health", "http://localhost/'; reboot; '"} }, "health", "plain http"},
		{func(in *ServicesInput) { in.Masters = nil }, "masters", "1 to 64"},
		{func(in *ServicesInput) { in.Masters[1].Name.Value = "api" }, "m1.addresses", "another use"},
		{func(in *ServicesInput) { in.DNSUpstreams.Items[0].Value = "192.0.2.3" }, "upstreams[0]", "ask itself"},
		{func(in *ServicesInput) { in.Interfaces = []HostSetting[Text]{{Host: Text{"interfaces", "m9"}}} }, "interfaces", "no such host"},
	} {
		in := servicesInput()
		row.edit(&in)
		_, err := RenderServices(in)
		blames(t, err, row.path, row.fragment)
	}
}

// FuzzServices puts one text into one field. If it is accepted, every file must keep the
// punctuation and the number of words that it has with a harmless text.
func FuzzServices(f *testing.F) {
	fields := []func(*ServicesInput, string){
		func(in *ServicesInput, s string) { in.Cluster.Name.Value = s },
		func(in *ServicesInput, s string) { in.Cluster.BaseDomain.Value = s },
		func(in *ServicesInput, s string) { in.Masters[0].Name.Value = "a." + s },
		func(in *ServicesInput, s string) { in.Interface.Value = s },
		func(in *ServicesInput, s string) { in.DNSUpstreams.Items[0].Value = s },
		func(in *ServicesInput, s string) { in.Images[coreDNSTag] = s },
	}
	for field := range fields {
		for _, text := range append(breakouts, "192.0.2.2", "fe80::1%a }") {
			f.Add(uint(field), text)
		}
	}
	word := regexp.MustCompile(`[-A-Za-z0-9_.:/@\[\]]+`)
	shape := func(t *testing.T, host HostServices) map[string]string {
		shapes := map[string]string{}
		for name, content := range host.Files {
			shapes[name] = word.ReplaceAllString(content, "w")
		}
		for name, content := range host.StaticPods {
			decode[core.Pod](t, content)
			shapes[name] = word.ReplaceAllString(content, "w")
		}
		return shapes
	}
	harmless := servicesInput()
	harmless.Masters[0].Name.Value = "a.a"
	want := mustRenderServices(f, harmless)

	f.Fuzz(func(t *testing.T, choice uint, text string) {
		in := servicesInput()
		in.Masters[0].Name.Value = "a.a"
		fields[choice%uint(len(fields))](&in, text)
		// Without a second label, the master would have a short name too.
		if rendered, err := RenderServices(in); err == nil && usertext.Trim(in.Masters[0].Name.Value) != "a." {
			equal(t, "bootstrap files", shape(t, *rendered.Bootstrap), shape(t, *want.Bootstrap))
			equal(t, "master files", shape(t, rendered.Masters["m1"]), shape(t, want.Masters["m1"]))
		}
	})
}
