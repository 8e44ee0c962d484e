package acceptance_test

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	installerSource   = "openshift/local/ironic"
	installerVariable = "-var-file=test.tfvars.json"
)

var installerLogin = testbed.Front{Username: "bootstrap-user", Password: "change-me"}

// installation is an installer's folder, with the example's variables pointed at loopback.
type installation struct {
	*testbed.Workspace
	t         *testing.T
	ironic    *testbed.Ironic
	variables testbed.Object
	names     []string
}

func newInstallation(t *testing.T, front testbed.Front) *installation {
	t.Helper()
	example, err := os.ReadFile(filepath.Join(testbed.Root(), "examples", "installer", "example.tfvars.json"))
	if err != nil {
		t.Fatal(err)
	}
	ironic, images := testbed.NewBehind(t, front), filledCache(t)
	in := &installation{Workspace: testbed.NewWorkspace(t), t: t, ironic: ironic, variables: testbed.ParseObject(string(example))}
	in.variables["ironic_uri"], in.variables["inspector_uri"] = ironic.URL+"/v1", installerInspector(t, front)+"/v1"
	for i, master := range in.variables.Objects("masters") {
		in.names = append(in.names, ironic.Name(master.Text("name")))
		master["name"], master["port_address"] = in.names[i], ironic.MAC(uint8(i))
		info := in.variables.Objects("driver_infos")[i]
		info["ipmi_address"], info["deploy_kernel"], info["deploy_ramdisk"] = fmt.Sprint("127.0.2.", i+1), images.URL+testbed.KernelPath, images.URL+testbed.RamdiskPath

		// The real Ironic has no BMC to talk to, and no agent to run install_coreos: priority 0 disables it.
		if realironic.Wanted() {
			master["driver"], master["boot_interface"], master["deploy_interface"] = "fake-hardware", "fake", "fake"
			steps, _ := in.variables["deploy_steps"].([]any)
			steps[i] = `[{"interface":"deploy","step":"install_coreos","priority":0,"args":{}}]`
		}
	}
	return in
}

// installerInspector stands in for ironic-inspector, which does not run beside the real Ironic.
func installerInspector(t *testing.T, login testbed.Front) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch username, password, _ := r.BasicAuth(); {
		case username != login.Username || password != login.Password:
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/data"):
			_, _ = io.WriteString(w, `{"cpus": 8, "cpu_arch": "x86_64", "memory_mb": 16384,
				"all_interfaces": {"eth0": {"mac": "52:54:00:00:00:01", "ip": "192.0.2.20"}},
				"inventory": {"cpu": {"count": 8, "architecture": "x86_64"}, "memory": {"physical_mb": 16384},
					"interfaces": [{"name": "eth0", "mac_address": "52:54:00:00:00:01", "ipv4_address": "192.0.2.20"}]}}`)
		default:
			_, _ = io.WriteString(w, `{"finished": true, "state": "finished", "error": null,
				"started_at": "2021-03-01T10:00:00", "finished_at": "2021-03-01T10:05:00"}`)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (in *installation) useExample() {
	in.CopyFrom(filepath.Join(testbed.Root(), "examples", "installer"))
}

// useShape takes a configuration from the time when installers wrote images and used allocations.
func (in *installation) useShape(shape string) {
	in.CopyFrom(filepath.Join("testdata", "installer", shape))
	variables, err := os.ReadFile(filepath.Join("testdata", "installer", "variables.tf"))
	if err != nil {
		in.t.Fatal(err)
	}
	in.Write("variables.tf", string(variables))
	in.variables["hosts"] = in.variables["masters"]
	delete(in.variables, "masters")
	delete(in.variables, "deploy_steps")
	image := filledCache(in.t).URL + imagePath
	for _, info := range in.variables.Objects("instance_infos") {
		info["image_source"], info["image_checksum"], info["root_gb"] = image, image+".md5sum", 25
	}
	// Ironic allocates no node whose power is unknown, as fake hardware's is until it is set.
	if realironic.Wanted() {
		in.Write("power_override.tf", block(`resource "ironic_node_v1" "master"`, `target_power_state = "power off"`))
	}
}

func (in *installation) initialise() {
	in.t.Helper()
	encoded, err := json.Marshal(in.variables)
	if err != nil {
		in.t.Fatal(err)
	}
	in.Write("test.tfvars.json", string(encoded))
	in.Env = append(in.Env, "TF_CLI_ARGS_plan="+installerVariable)
	in.Run("init", "-plugin-dir="+in.PluginDir(installerSource))
}

func (in *installation) install() string {
	in.t.Helper()
	in.initialise()
	return in.Run("apply", "-auto-approve", "-input=false", installerVariable)
}

// deployed checks a host's way to active, and returns its deploy request.
func (in *installation) deployed(name, microversion string) testbed.Object {
	in.t.Helper()
	receivedVerbs(in.t, in.ironic, name, "manage", "inspect", "provide", "active")
	holds(in.t, in.ironic.Node(name), fields{"provision_state": "active", "resource_class": "baremetal", "properties.local_gb": "50"})
	requests := in.ironic.VerbRequests(name)
	equal(in.t, "microversion", requests[0].Microversion(), microversion)
	return testbed.ParseObject(requests[len(requests)-1].Body)
}

func (in *installation) plansNothingAndDestroys() {
	in.t.Helper()
	plansNothing(in.t, in.Workspace)
	in.Run("destroy", "-auto-approve", "-input=false", installerVariable)
	nodesAreGone(in.t, in.ironic, in.names...)
}

func TestInstallerEarlyShape(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, testbed.Front{})
	in.useShape("early")
	in.install()

	for _, name := range in.names {
		holds(t, in.deployed(name, "1.52"), fields{"configdrive.user_data": in.variables.Text("ignition_master")})
		holds(t, in.ironic.Node(name), fields{"instance_info.root_gb": "25"})
		holds(t, in.ironic.Allocation("for-"+name), fields{"state": "active"})
	}
	in.plansNothingAndDestroys()
}

func TestInstallerMiddleShape(t *testing.T) {
	t.Parallel()
	const ignition = `{"ignition":{"version":"3.2.0"}}`
	certificate := testbed.NewCertificate(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "application/vnd.coreos.ignition+json;version=3.2.0" {
			w.WriteHeader(http.StatusNotAcceptable)
		}
		_, _ = io.WriteString(w, ignition)
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate.Pair}}
	server.StartTLS()
	t.Cleanup(server.Close)

	in := newInstallation(t, installerLogin)
	in.useShape("middle")
	in.variables["ignition_url"] = server.URL + "/config/master"
	in.variables["ignition_url_ca_cert"] = base64.StdEncoding.EncodeToString([]byte(certificate.CertPEM))
	mentions(t, in.install(), `"ip" = "192.0.2.20"`)

	for _, name := range in.names {
		holds(t, in.deployed(name, "1.56"), fields{"configdrive.user_data": ignition})
	}
	in.plansNothingAndDestroys()
}

func TestInstallerLateShape(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, installerLogin)
	in.useExample()
	mentions(t, in.install(), "control_plane_interfaces", `"ip" = "192.0.2.20"`)

	steps, _ := in.variables["deploy_steps"].([]any)
	for i, name := range in.names {
		request := in.deployed(name, "1.69")
		equal(t, "deploy steps", request.Get("deploy_steps"), testbed.ParseObject(fmt.Sprintf(`{"steps": %s}`, steps[i])).Get("steps"))
		holds(t, request, fields{"configdrive.user_data": in.variables.Text("ignition_master")})
		holds(t, in.ironic.Node(name), fields{"instance_info.image_source": "", "driver_info.ipmi_port": "623", "driver_info.ipmi_verify_ca": "false"})
		holds(t, in.ironic.Ports(name)[0], fields{"address": in.ironic.MAC(uint8(i)), "pxe_enabled": "true"})
	}
	in.plansNothingAndDestroys()
}

func TestInstallerStyleByHand(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, testbed.Front{})
	in.useShape("readme")
	mentions(t, in.install(), "8 x86_64 16384 192.0.2.20")

	holds(t, in.deployed(in.names[0], "1.52"), fields{"configdrive.meta_data.hostname": "first", "configdrive.network_data.comment": "flat"})
	holds(t, in.ironic.Node(in.names[0]), fields{"instance_info.capabilities.secure_boot": "true"})
	holds(t, in.ironic.Node(in.names[1]), fields{"provision_state": "manageable"})
	holds(t, in.ironic.Ports(in.names[1])[0], fields{"address": in.ironic.MAC(1), "pxe_enabled": "true"})
	in.plansNothingAndDestroys()
}

func TestInstallerWaitsForAnIronicThatStartsDuringTheApply(t *testing.T) {
	t.Parallel()
	late := installerLogin
	late.Address = testbed.ClosedAddress(t)
	in := newInstallation(t, installerLogin)
	in.useExample()
	in.variables["master_count"], in.variables["ironic_uri"] = "1", "http://"+late.Address+"/v1"
	in.initialise()
	in.Env = append(in.Env, "TF_CLI_ARGS_apply="+installerVariable)

	// Hanging up on the first call shows that the apply has tried and failed.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", late.Address)
	if err != nil {
		t.Fatal(err)
	}
	var tried atomic.Bool
	go func() {
		if connection, err := listener.Accept(); err == nil {
			_, _ = connection.Close(), listener.Close()
			tried.Store(true)
		}
	}()
	running := startApply(t, in.Workspace)
	running.waitsUntil("it calls Ironic", tried.Load)
	in.ironic = testbed.NewBehind(t, late)
	running.succeeds()

	in.deployed(in.names[0], "1.69")
	in.plansNothingAndDestroys()
}
