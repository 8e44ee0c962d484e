package acceptance_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// clusterSecrets are in the example's install-config, as they are there and in a Secret.
var clusterSecrets = []string{"replace-me", "cmVwbGFjZS1tZS0", "replace-this-token"}

const installerPrefix = "install/openshift/99_openshift-cluster-api_"

// installersFiles are what "openshift-install create manifests" writes about the example's hosts.
var installersFiles = []string{
	"hosts-0", "hosts-1", "hosts-2", "hosts-3", "host-bmc-secrets-0", "host-bmc-secrets-1", "host-bmc-secrets-2", "host-bmc-secrets-3",
	"host-network-config-secrets-0", "master-machines-0", "master-machines-1", "master-machines-2", "worker-machineset-0",
}

// clusterStage is one stage of examples/cluster, with the files that it reads in its own folder.
func clusterStage(t *testing.T, stage string) *testbed.Workspace {
	t.Helper()
	example, w := filepath.Join(testbed.Root(), "examples", "cluster"), testbed.NewWorkspace(t)
	w.RequireVersion("1.8.0", "provider functions")
	w.CopyFrom(filepath.Join(example, stage))
	config, err := os.ReadFile(filepath.Join(example, "install-config.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	w.Write("install-config.yaml", string(config))
	w.Write("paths.auto.tfvars", text("install_config_file", "install-config.yaml")+"\n"+text("installer_directory", "install"))
	for _, folder := range []string{"manifests", "openshift"} {
		if err := os.MkdirAll(filepath.Join(w.Dir, "install", folder), 0o750); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

// createManifests stands in for the installer.
func createManifests(w *testbed.Workspace, id string) {
	w.Write("install/.openshift_install_state.json", fmt.Sprintf(`{"*installconfig.ClusterID": {"InfraID": %q}, "secret": "replace-this-token"}`, id))
	w.Write("install/manifests/cluster-infrastructure-02-config.yml", "the installer's")
	for _, file := range installersFiles {
		w.Write(installerPrefix+file+".yaml", "the installer's")
	}
}

func editFile(t *testing.T, w *testbed.Workspace, file, old, replacement string) {
	t.Helper()
	content := w.Read(file)
	if !strings.Contains(content, old) {
		t.Fatalf("%s has no %q", file, old)
	}
	w.Write(file, strings.Replace(content, old, replacement, 1))
}

func TestClusterExampleRendersWithNoServer(t *testing.T) {
	t.Parallel()
	w := clusterStage(t, "render")
	createManifests(w, "ostest-x7k2p")
	omits(t, "the output", apply(w), append(clusterSecrets, "More workers", "cannot be undone", "will not find")...)
	omits(t, "the state", w.Read("terraform.tfstate"), "replace-this-token")

	for _, file := range installersFiles {
		mentions(t, w.Read(installerPrefix+file+".yaml"), "apiVersion:")
	}
	mentions(t, w.Read("install/manifests/cluster-infrastructure-02-config.yml"), `"ostest-x7k2p"`, "OpenShiftManagedDefault")
	for n := range 3 {
		mentions(t, w.Read(fmt.Sprint(installerPrefix, "hosts-", n, ".yaml")),
			"externallyProvisioned: true", fmt.Sprint("ostest-x7k2p-master-", n), fmt.Sprint("192.0.2.2", n))
	}
	mentions(t, w.Read(installerPrefix+"hosts-3.yaml"), "worker-0", "baremetalhost.metal3.io/paused")
	mentions(t, w.Read(installerPrefix+"host-bmc-secrets-3.yaml"), `password: "cmVwbGFjZS1tZS0z"`)
	mentions(t, w.Read(installerPrefix+"worker-machineset-0.yaml"), "install_coreos")
	w.Write("install-config.yaml", "\ufeff# Saved on Windows.\r\n"+strings.ReplaceAll(w.Read("install-config.yaml"), "\n", "\r\n"))
	plansNothing(t, w)

	// A second try at the installation has the installer's files again.
	createManifests(w, "ostest-again")
	apply(w)
	mentions(t, w.Read(installerPrefix+"host-bmc-secrets-0.yaml"), "apiVersion:")

	// The installer consumes the files, and a later change would reach no cluster.
	if err := os.RemoveAll(filepath.Join(w.Dir, "install", "openshift")); err != nil {
		t.Fatal(err)
	}
	plansNothing(t, w)
	editFile(t, w, "install-config.yaml", "replace-me-1", "replace-me-again")
	out := applyFails(t, w)
	mentions(t, out, "host-bmc-secrets-1.yaml is missing")
	omits(t, "the error", out, clusterSecrets...)
}

func TestClusterExampleDeploysMastersAndHandsThemOver(t *testing.T) {
	t.Parallel()
	ironic, server := testbed.New(t), startCacheServer(t)
	w, masters := clusterStage(t, "deploy"), masterNames(ironic)
	edits := []string{"198.51.100.", "127.0.1."}
	for n, name := range masters {
		edits = append(edits, fmt.Sprint("master-", n), name, fmt.Sprint("52:54:00:ab:cd:0", n), ironic.MAC(uint8(n)))
	}
	w.Write("install-config.yaml", strings.NewReplacer(edits...).Replace(w.Read("install-config.yaml")))
	server.addAgent(t)
	mirror := emptyCache(t)
	w.Write("stream.json", streamJSON(t, mirror, "openstack"))
	w.Write("install/master.ign", `{"ignition": {"security": {"tls": {"certificateAuthorities": [{"source": "data:text/plain;charset=utf-8;base64,`+
		base64.StdEncoding.EncodeToString([]byte(testbed.NewCertificate(t).CertPEM))+`"}]}}}}`)
	w.Write("loopback.auto.tfvars", strings.Join([]string{
		`stream_file = "stream.json"`, `bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = " + server.port, text("ironic_url", ironic.URL),
	}, "\n"))
	w.Write("hardware_override.tf", block(`resource "ironic_node" "master"`, fakeHardware))
	w.Env = append(w.Env, "IRONIC_CACHE_TOKEN="+cacheServerToken)
	omits(t, "the output", apply(w), clusterSecrets...)

	holds(t, ironic.Node(masters[0]), fields{
		"driver_info.redfish_address": "https://127.0.1.10", "properties.root_device.wwn": "s== 0x5000c500a0b1c2d0", "properties.capabilities": "boot_mode:uefi",
	})
	holds(t, ironic.Node(masters[1]), fields{"properties.root_device.serial": "s== 00123456"})
	for n, name := range masters {
		holds(t, ironic.Node(name), fields{"provision_state": "active"})
		equal(t, "ports", macsOf(ironic, name), []string{ironic.MAC(uint8(n))})
		userData := configDrive(t, ironic, name).Text("user_data")
		mentions(t, userData, "https://192.0.2.5:22623/config/master", "/etc/hostname")
		equal(t, "the user data applies a networkConfig", strings.Contains(userData, "/etc/nmstate/"), n == 0)
	}
	nodesAreGone(t, ironic, "worker-0")
	plansNothing(t, w)

	w.Write("stream.json", strings.ReplaceAll(streamJSON(t, mirror, "next"), `"next"`, `"openstack"`))
	editFile(t, w, "install-config.yaml", "replace-me-1", "replace-me-again")
	editFile(t, w, "install-config.yaml", "ip: 192.0.2.20", "ip: 192.0.2.30")
	omits(t, "the output", apply(w), clusterSecrets...)
	for _, name := range masters {
		receivedVerbs(t, ironic, name, "manage", "inspect", "provide", "active")
	}

	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, masters...)
	mentions(t, applyFails(t, w), "an apply would wipe them")
	nodesAreGone(t, ironic, masters...)
}

func TestClusterProblemsShowInThePlan(t *testing.T) {
	t.Parallel()
	const config, variables = "install-config.yaml", "terraform.tfvars"
	for name, row := range map[string]struct {
		file, old, replacement string
		fails                  bool
		phrases                []string
	}{
		"VIP outside the network": {config, "[192.0.2.5]", "[203.0.113.5]", true, []string{"platform.baremetal.apiVIPs[0]: 203.0.113.5 is outside"}},
		"misspelt hint":           {config, "rotational", "rotatinal", true, []string{"hosts[2].rootDeviceHints", "rotatinal"}},
		"bad address":             {variables, "192.0.2.21", "192.0.2.21/24", true, []string{`Invalid addresses["master-1"][0]`, "CIDR form"}},
		"version as a number":     {variables, `"4.19"`, "4.20", true, []string{"put it in quotes"}},
		"release with no live CD": {variables, "4.19", "4.9", true, []string{"Machine without an image needs OpenShift 4.10"}},
		"missing address":         {variables, `master-2 = ["192.0.2.22"]`, "", false, []string{"Warning: Machines will not find their Nodes"}},
		"load balancer for life": {
			config, "    apiVIPs:", "    loadBalancer: {type: UserManaged}\n    apiVIPs:", false, []string{"Warning: A choice that cannot be undone"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := clusterStage(t, "render")
			createManifests(w, "ostest-x7k2p")
			editFile(t, w, row.file, row.old, row.replacement)
			out, err := w.Try("plan")
			equal(t, "the plan fails", err != nil, row.fails)
			mentions(t, out, row.phrases...)
			omits(t, "the plan", out, clusterSecrets...)
		})
	}
}

func TestClusterExampleMasksTheInstallersIronic(t *testing.T) {
	t.Parallel()
	filter := exec.CommandContext(t.Context(), "jq", "-c", "-f", filepath.Join(testbed.Root(), "examples", "cluster", "without-ironic.jq"))
	filter.Stdin = strings.NewReader(`{"systemd": {"units": [{"name": "bootkube.service", "enabled": true}, {"name": "ironic.service", "enabled": true}]}}`)
	out, err := filter.CombinedOutput()
	if err != nil {
		t.Fatalf("jq: %v: %s", err, out)
	}
	mentions(t, string(out), `[{"name":"bootkube.service","enabled":true},{"name":"ironic.service","mask":true},`, `{"name":"master-bmh-update.service","mask":true}`)
}
