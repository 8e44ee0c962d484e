package acceptance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// clusterSecrets are in the example's install-config.
var clusterSecrets = []string{"replace-me", "replace-this-token"}

func releaseJSON(version string, tags ...string) string {
	for i, tag := range tags {
		tags[i] = fmt.Sprintf(`{"name": %q, "from": {"kind": "DockerImage", "name": "localhost/%[1]s:%s"}}`, tag, version)
	}
	return `{"references": {"spec": {"tags": [` + strings.Join(tags, ",") + `]}}}`
}

func fullRelease(version string) string {
	return releaseJSON(version, "coredns", "haproxy-router", "keepalived-ipfailover")
}

// clusterExample is examples/cluster with its bootstrap host on loopback, and hosts that boot nothing.
func clusterExample(t *testing.T, ironic *testbed.Ironic, images *testbed.Images) *testbed.Workspace {
	t.Helper()
	w := testbed.NewWorkspace(t)
	w.RequireVersion("1.8.0", "provider functions")
	w.CopyFrom(filepath.Join(testbed.Root(), "examples", "cluster"))
	edits := []string{
		"172.22.0.0/24", "127.0.0.0/24\n    bootstrapProvisioningIP: " + images.IP,
		"198.51.100.", "127.0.1.", "https://mirror.example.com/", "http://localhost/",
	}
	for n, name := range masterNames(ironic) {
		edits = append(edits, fmt.Sprint("master-", n), name, fmt.Sprint("52:54:00:ab:cd:0", n), ironic.MAC(uint8(n)))
	}
	for _, file := range []string{"install-config.yaml", "terraform.tfvars"} {
		w.Write(file, strings.NewReplacer(edits...).Replace(w.Read(file)))
	}
	w.Write("loopback.auto.tfvars", bootstrapHost(images)+"\n"+text("ironic_url", ironic.URL))
	w.Write("hardware_override.tf", block(`resource "ironic_node" "master"`, fakeHardware))
	w.Write("release.json", fullRelease("1"))
	w.Write("root-ca.crt", testbed.NewCertificate(t).CertPEM)
	return w
}

func editFile(t *testing.T, w *testbed.Workspace, file, old, replacement string) {
	t.Helper()
	content := w.Read(file)
	if !strings.Contains(content, old) {
		t.Fatalf("%s has no %q", file, old)
	}
	w.Write(file, strings.Replace(content, old, replacement, 1))
}

func TestClusterExampleDeploysMastersAndWritesManifests(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), filledCache(t)
	w, masters := clusterExample(t, ironic, images), masterNames(ironic)
	omits(t, "the output", apply(w), append(clusterSecrets, "More workers")...)
	omits(t, "the state", w.Read("terraform.tfstate"), "replace-this-token")

	holds(t, ironic.Node(masters[0]), fields{
		"driver_info.redfish_address": "https://127.0.1.10", "properties.root_device.wwn": "s== 0x5000c500a0b1c2d0",
		"properties.capabilities": "boot_mode:uefi", "instance_info.image_source": images.URL + imagePath,
	})
	holds(t, ironic.Node(masters[1]), fields{"properties.root_device.serial": "s== 00123456"})
	for n, name := range masters {
		holds(t, ironic.Node(name), fields{"provision_state": "active"})
		equal(t, "ports", macsOf(ironic, name), []string{ironic.MAC(uint8(n))})
		mentions(t, configDrive(t, ironic, name).Text("user_data"), "https://192.0.2.5:22623/config/master", "/etc/kubernetes/manifests/haproxy.yaml")
		mentions(t, w.Read("out/20-host-"+name+".yaml"), "externallyProvisioned: true", fmt.Sprintf(`name: "ostest-master-%d"`, n))
	}
	nodesAreGone(t, ironic, "worker-0")
	written, _ := os.ReadDir(filepath.Join(w.Dir, "out"))
	equal(t, "files: Infrastructure, 4 Secrets, 4 hosts, 3 Machines, a MachineSet", len(written), 13)
	mentions(t, w.Read("out/40-machineset-worker-0.yaml"), `url: "http://127.0.0.3:6181`+imagePath+`"`)
	mentions(t, w.Read("out/10-worker-0-bmc-secret.yaml"), `password: "cmVwbGFjZS1tZS0z"`)
	plansNothing(t, w)

	w.Write("install-config.yaml", "\ufeff# Saved on Windows.\r\n"+strings.ReplaceAll(w.Read("install-config.yaml"), "\n", "\r\n"))
	plansNothing(t, w)

	w.Write("release.json", fullRelease("2"))
	editFile(t, w, "install-config.yaml", "replace-me-1", "replace-me-again")
	omits(t, "the output", apply(w), clusterSecrets...)
	for _, name := range masters {
		receivedVerbs(t, ironic, name, "manage", "inspect", "provide", "active")
	}

	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, masters...)
}

func TestClusterProblemsShowInThePlan(t *testing.T) {
	t.Parallel()
	const manifests = "  infrastructure_name = var.infrastructure_name"
	for name, row := range map[string]struct {
		file, old, replacement string
		fails                  bool
		phrases                []string
	}{
		"VIP outside the network": {"install-config.yaml", "[192.0.2.5]", "[203.0.113.5]", true, []string{"platform.baremetal.apiVIPs[0]: 203.0.113.5 is outside"}},
		"missing tag":             {"release.json", `"haproxy-router"`, `"router"`, true, []string{"Invalid images", "tag haproxy-router"}},
		"bad address":             {"terraform.tfvars", "192.0.2.21", "192.0.2.21/24", true, []string{`Invalid addresses["master-1`, `"][0]`, "CIDR form"}},
		"image on the bootstrap host": {
			"manifests.tf", "cluster_image_url", "image_url", true, []string{"Invalid image.url", "127.0.0.1 is the bootstrap host"},
		},
		"too many workers": {
			"manifests.tf", manifests, manifests + "\nworker_replicas = 2", false, []string{"Warning: More workers than free hosts", "worker_replicas is 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			w := clusterExample(t, ironic, emptyCache(t))
			editFile(t, w, row.file, row.old, row.replacement)
			out, err := w.Try("plan")
			equal(t, "the plan fails", err != nil, row.fails)
			mentions(t, out, row.phrases...)
			omits(t, "the plan", out, clusterSecrets...)
			equal(t, "writes to Ironic", ironic.Writes(), nil)
		})
	}
}

const handWrittenCluster = `install_config = {
    cluster_name     = "lab"
    base_domain      = "example.com"
    platform         = "openstack"
    machine_networks = ["2001:db8::/64"]
    api_vips         = ["2001:db8::5"]
    ingress_vips     = ["2001:db8::4"]
    masters = {
      one = { bmc = { address = "localhost", username = "admin" }, ports = [{ address = "52:54:00:00:00:01" }], addresses = ["2001:db8::20"] }
    }
    bmc_passwords = { one = "replace-me" }
  }`

func TestClusterDataSourcesNeedNoIronicAndNoFunction(t *testing.T) {
	t.Parallel()
	w := workspace(t, block(`data "ironic_cluster_manifests" "this"`, handWrittenCluster)+
		block(`data "ironic_control_plane_services" "this"`, handWrittenCluster, text("interface", "ens3"), text("vrrp", "Multicast"),
			`images = { coredns = "localhost/a", haproxy-router = "localhost/b", keepalived-ipfailover = "localhost/c" }`)+
		block(`output "manifests"`, "value = data.ironic_cluster_manifests.this.manifests")+
		block(`output "pods"`, `value = data.ironic_control_plane_services.this.masters.one.static_pods`))
	mentions(t, apply(w), `apiServerInternalIP: "2001:db8::5"`, `name: "lab-master-0"`, `namespace: "openshift-openstack-infra"`)
	plansNothing(t, w)

	w.Write("leak.tf", block(`output "secrets"`, "value = data.ironic_cluster_manifests.this.secrets"))
	mentions(t, applyFails(t, w), "sensitive")
}

func TestWorkerWarningIsInAPlanThatPutsTheReadOff(t *testing.T) {
	t.Parallel()
	w := workspace(t, providerBlock(testbed.New(t), text("bootstrap_provisioning_ip", "127.0.0.1"))+
		cacheBlock("os", sourceURL, text("cluster_provisioning_ip", "127.0.0.3"))+
		block(`data "ironic_cluster_manifests" "this"`, handWrittenCluster, "worker_replicas = 1",
			"image = { url = ironic_image_cache.os.cluster_image_url, checksum = ironic_image_cache.os.cluster_checksum_url }"))
	mentions(t, w.Run("plan"), "will be read during apply", "More workers than free hosts")
}

func TestPointerIgnitionFunction(t *testing.T) {
	t.Parallel()
	certificate := testbed.NewCertificate(t)
	w := evaluate(t, `provider::ironic::pointer_ignition("2001:db8::5", "worker", file("ca.pem"))`)
	w.Write("ca.pem", certificate.CertPEM)
	mentions(t, apply(w), "https://[2001:db8::5]:22623/config/worker")

	w.Write("ca.pem", certificate.CertPEM+certificate.KeyPEM)
	mentions(t, applyFails(t, w), "ca_pem", "PRIVATE KEY")
}
