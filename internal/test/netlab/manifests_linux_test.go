package netlab_test

import (
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// variant is the example's install-config with some edits, and the arguments of ironic_cluster_manifests.
type variant struct {
	name, arguments string
	edits           []string
}

const (
	current   = `openshift_version = "4.19"`
	lastRole  = "master-2\n        role: master"
	threeOnly = "  replicas: 3\n"
	firstVIP  = "    apiVIPs:"
)

// variants are by the feature set that has their fields.
var variants = map[string][]variant{
	"Default": {
		{"the example", current, nil},
		{"own file names", `host_selector = { match_expressions = [{ key = "rack", operator = "in", values = ["a"] }] }`, nil},
		{"4.9", `openshift_version = "4.9"` + "\n" + `image = { url = "http://192.0.2.3/os.qcow2", checksum = "http://192.0.2.3/os.qcow2.md5sum" }`, nil},
		{"dual stack", current, []string{
			"[192.0.2.5]", "[192.0.2.5, 2001:db8::5]", "[192.0.2.4]", "[192.0.2.4, 2001:db8::4]", "- cidr: 192.0.2.0/24", "- cidr: 192.0.2.0/24\n    - cidr: 2001:db8::/64",
		}},
		{"choices for life", current, []string{
			firstVIP, "    loadBalancer: {type: UserManaged}\n" + firstVIP, "baseDomain:", "cpuPartitioningMode: AllNodes\nbaseDomain:",
			"ipmi://198.51.100.20", "redfish://198.51.100.20/redfish/v1/Systems/1",
			"role: worker", "role: worker\n        bootMode: UEFISecureBoot\n        rootDeviceHints: {deviceName: /dev/sdb, hctl: '1:0:0:0', model: a, vendor: b}",
		}},
		{"OpenStack", current, []string{"  baremetal:", "  openstack:\n    cloud: lab"}},
	},
	"TechPreviewNoUpgrade": {
		{"an arbiter", current, []string{threeOnly, "  replicas: 2\narbiter: {replicas: 1}\n", lastRole, "master-2\n        role: arbiter"}},
		{"fencing", current, []string{
			threeOnly, "  replicas: 2\n  fencing:\n    credentials: [{hostname: master-0}, {hostname: master-1}]\n", lastRole, "master-2\n        role: worker",
		}},
		{"the site's DNS", current, []string{firstVIP, "    loadBalancer: {type: UserManaged}\n    dnsRecordsType: External\n" + firstVIP}},
	},
}

func TestKubernetesKeepsEveryFieldOfTheManifests(t *testing.T) {
	_, metal3CRDs := enterKubernetesSandbox(t)
	newSegment(t)
	h := plugIn(t, "server", "eth0", []netip.Prefix{netip.MustParsePrefix("192.0.2.20/24")})
	plane := startEtcd(t, h)
	plane.startAPIServer(h)
	try := plane.kubectlOn(h, h.addresses[0], h.url("https", 6443))
	must := func(t *testing.T, input string, args ...string) string {
		t.Helper()
		out, err := try(input, args...)
		if err != nil {
			t.Fatalf("%v\n%s", err, input)
		}
		return out
	}
	must(t, "", "create", "namespace", "openshift-machine-api")
	openShift := strings.TrimSpace(run(t, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/openshift/api"))

	for _, featureSet := range slices.Sorted(maps.Keys(variants)) {
		crds := []string{"-f", filepath.Join(metal3CRDs, "metal3.io_baremetalhosts.yaml")}
		for _, file := range []string{
			"config/v1/%s/0000_10_config-operator_01_infrastructures", "machine/v1beta1/%s/0000_10_machine-api_01_machines",
			"machine/v1beta1/%s/0000_10_machine-api_01_machinesets",
		} {
			crds = append(crds, "-f", filepath.Join(openShift, fmt.Sprintf(file, "zz_generated.crd-manifests")+"-"+featureSet+".crd.yaml"))
		}
		must(t, "", append([]string{"create"}, crds...)...)
		must(t, "", append([]string{"wait", "--for=condition=Established"}, crds...)...)

		for _, v := range variants[featureSet] {
			t.Run(v.name, func(t *testing.T) {
				manifests := v.render(t)
				for _, manifest := range manifests {
					var sent testbed.Object
					if err := yaml.Unmarshal([]byte(manifest), &sent); err != nil {
						t.Fatal(err)
					}
					stored := must(t, manifest, "create", "--validate=strict", "-o", "json", "-f", "-")
					// A create drops the status, which the cluster's bootstrap then writes on its own.
					if sent["status"] != nil {
						stored = must(t, manifest, "apply", "--server-side", "--subresource=status", "--validate=strict", "-o", "json", "-f", "-")
					}
					for _, path := range pruned("", map[string]any(sent), map[string]any(testbed.ParseObject(stored))) {
						t.Errorf("the %s %s lost %s", sent.Text("kind"), sent.Text("metadata", "name"), path)
					}
				}
				must(t, strings.Join(manifests, "---\n"), "delete", "-f", "-")
				t.Logf("%d manifests", len(manifests))

				// This shows that the server does judge.
				misspelt := strings.Replace(strings.Join(manifests, "---\n"), "infrastructureName:", "infrastructureName: a\nspek:\n  b:", 1)
				if _, err := try(misspelt, "create", "--validate=strict", "--dry-run=server", "-f", "-"); err == nil || !strings.Contains(err.Error(), `unknown field "spek"`) {
					t.Errorf("a misspelt field gives %v", err)
				}
			})
		}
		must(t, "", append([]string{"delete"}, crds...)...)
	}
}

func (v variant) render(t *testing.T) (manifests []string) {
	example, err := os.ReadFile(filepath.Join(testbed.Root(), "examples", "cluster", "install-config.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for edit := range slices.Chunk(v.edits, 2) {
		if !strings.Contains(string(example), edit[0]) {
			t.Fatalf("the example has no %q", edit[0])
		}
	}
	w := testbed.NewWorkspace(t)
	w.Write("install-config.yaml", strings.NewReplacer(v.edits...).Replace(string(example)))
	w.Write("main.tf", testbed.RequiredProviders+`
data "ironic_cluster_manifests" "lab" {
  install_config = provider::ironic::parse_install_config(file("install-config.yaml"))
  `+v.arguments+`
}

output "files" {
  value     = merge(data.ironic_cluster_manifests.lab.manifests, data.ironic_cluster_manifests.lab.secrets)
  sensitive = true
}
`)
	w.Run("apply", "-auto-approve")
	files := testbed.ParseObject(w.Run("output", "-json", "files"))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		manifests = append(manifests, files.Text(name))
	}
	return manifests
}

// pruned returns the paths at which the stored object differs from what was sent. Defaults may add to it.
func pruned(path string, sent, stored any) (paths []string) {
	sentFields, isObject := sent.(map[string]any)
	storedFields, isStillObject := stored.(map[string]any)
	if isObject && isStillObject {
		for name, value := range sentFields {
			paths = append(paths, pruned(path+"."+name, value, storedFields[name])...)
		}
	} else if !reflect.DeepEqual(sent, stored) {
		paths = append(paths, path)
	}
	return paths
}
