package acceptance_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const kubernetesHeader = "name,role,bmc,mac,address\n"

// mastersNetwork starts the addresses of the masters and the VIP, which may not be on loopback. Only the scripted
// kubectl is given them, so nothing is sent there.
const mastersNetwork = "192.0.2."

// kubernetesExample is a copy of examples/kubernetes with its secrets. Its kubectl is a script.
type kubernetesExample struct {
	*testbed.Workspace
	t      *testing.T
	ironic *testbed.Ironic
	images *testbed.Images
	// workersNetwork starts the workers' addresses. It is on loopback, because the provider asks them whether they are ready.
	workersNetwork string
}

func newKubernetesExample(t *testing.T) *kubernetesExample {
	t.Helper()
	ip := testbed.SpareLoopbackIP()
	k := &kubernetesExample{
		Workspace: testbed.NewWorkspace(t), t: t, images: emptyCache(t), workersNetwork: ip[:strings.LastIndex(ip, ".")+1],
		ironic: testbed.FakeOnly(t, "the hosts have BMCs, and the names that the scripted kubectl knows", fakeironic.Options{}),
	}
	k.RequireVersion("1.11.0", "write-only arguments")
	k.CopyFrom(filepath.Join(testbed.Root(), "examples", "kubernetes"))
	k.Env = []string{
		"IRONIC_ENDPOINT=" + k.ironic.URL, "TF_VAR_bmc_password=bmc-secret", "CLUSTER=" + k.Dir,
		"PATH=" + filepath.Join(testbed.Root(), "internal/test/acceptance/testdata/kubernetes") + ":" + os.Getenv("PATH"),
	}
	if out, err := k.script(nil, "make-secrets.sh", mastersNetwork+"5"); err != nil {
		t.Fatalf("make-secrets.sh: %v\n%s", err, out)
	}
	for _, file := range []string{"calls", "failing", "alarms"} {
		k.Write(file, "")
	}
	k.Write("pod-network.yaml", "kind: ConfigMap\n")
	k.runs("v1.33.4", "v1.33.4", "v1.33.4")
	k.configure("1.33.4")
	k.Run("get")
	return k
}

// script runs one of the example's scripts.
func (k *kubernetesExample) script(env []string, arguments ...string) (string, error) {
	cmd := exec.CommandContext(k.t.Context(), "sh", arguments...)
	cmd.Dir, cmd.Env = k.Dir, append(env, k.Env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// runs tells the scripted kubectl that the cluster has healthy masters of these versions.
func (k *kubernetesExample) runs(versions ...string) {
	var masters, members strings.Builder
	for i, version := range versions {
		ip := fmt.Sprint(mastersNetwork, 10+i)
		fmt.Fprintf(&masters, "master-%d %s %s True\n", i, ip, version)
		fmt.Fprintf(&members, "a%d, started, master-%[1]d, https://%s:2380, https://%[2]s:2379, false\n", i, ip)
	}
	k.Write("masters", masters.String())
	k.Write("members", members.String())
}

func (k *kubernetesExample) configure(version string, more ...string) {
	path := "/kubernetes-v" + version + ".qcow2"
	k.Write("terraform.tfvars", strings.Join(append(more,
		`node = { driver = "fake-hardware", boot_interface = "fake" }`,
		text("api_vip", mastersNetwork+"5"), text("kubernetes_version", version), text("pod_network_file", "pod-network.yaml"), text("ready_timeout", "1m"),
		fmt.Sprintf("image = { url = %q, checksum = %q }\n", k.images.URL+path, k.images.AddImage(path, version)),
	), "\n"))
}

// row returns the row of a host such as master-0. The masters' addresses end in 10 and up, and the workers' in 20 and up.
func (k *kubernetesExample) row(name string) string {
	role, digit, _ := strings.Cut(name, "-")
	n := map[string]string{"master": "1", "worker": "2"}[role] + digit
	network := map[string]string{"master": mastersNetwork, "worker": k.workersNetwork}[role]
	return fmt.Sprintf("%s,%s,ipmi://127.0.0.1:62%s,52:54:00:ab:00:%[3]s,%s%[3]s/24\n", name, role, n, network)
}

func (k *kubernetesExample) list(names ...string) string {
	list := kubernetesHeader
	for _, name := range names {
		list += k.row(name)
	}
	k.Write("hosts.csv", list)
	return list
}

// workersAnswer serves the readiness check of the first so many workers.
func (k *kubernetesExample) workersAnswer(workers int) {
	for i := range workers {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ready") }))
		_ = server.Listener.Close()
		server.Listener = testbed.Listen(k.t, fmt.Sprint(k.workersNetwork, 20+i, ":10260"))
		server.Start()
		k.t.Cleanup(server.Close)
	}
}

// files returns what the user data of a host's first deploy writes, by path.
func (k *kubernetesExample) files(host string) map[string]string {
	k.t.Helper()
	var config struct {
		Files []struct{ Path, Content string } `json:"write_files"`
	}
	if err := yaml.Unmarshal([]byte(configDrive(k.t, k.ironic, host).Text("user_data")), &config); err != nil {
		k.t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range config.Files {
		content, err := base64.StdEncoding.DecodeString(file.Content)
		if err != nil {
			k.t.Fatal(err)
		}
		files[file.Path] = string(content)
	}
	return files
}

func (k *kubernetesExample) planErrors() string {
	k.t.Helper()
	var all strings.Builder
	for _, found := range k.PlanErrors() {
		all.WriteString(found.Summary + "\n" + found.Detail + "\n")
	}
	return all.String()
}

// called fails unless kubectl's calls have these phrases in this order.
func (k *kubernetesExample) called(phrases ...string) {
	k.t.Helper()
	rest, found := k.Read("calls"), false
	for _, phrase := range phrases {
		if _, rest, found = strings.Cut(rest, phrase); !found {
			k.t.Fatalf("%q is missing, or out of the order %q, in:\n%s", phrase, phrases, k.Read("calls"))
		}
	}
}
