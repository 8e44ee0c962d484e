// Package metallab_test applies some of examples/ to virtual servers, through a real Ironic and its
// real agent. "make test-metal" and "make test-upgrade" start the lab in ./lab and run a test in its network.
package metallab_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	bootstrapIP, bootstrapIPForBMCs, deskIP = "172.22.0.2", "172.23.0.2", "172.22.0.3"

	mirrorURL = "http://172.22.0.2:8080/images/"
	debianURL = "http://172.22.0.2:8080/debian/"

	// The scheme of a BMC's address chooses how its host boots.
	virtualMedia, iPXE = "redfish-virtualmedia+", "redfish+"

	patience = 10 * time.Minute
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

// lab is the running lab, as seen from inside its network.
type lab struct {
	t     testing.TB
	dir   string
	hosts []host
	// env is from the bootstrap host's provider.env.
	env map[string]string
	api *http.Client
	// earlier is how much of each of the hosts' logs other tests have caused.
	earlier map[string]int
}

type host struct {
	Name      string `json:"name"`
	MAC       string `json:"mac"`
	BMC       string `json:"redfish_address"`
	System    string `json:"redfish_system_id"`
	Password  string `json:"redfish_password"`
	SlowClock bool   `json:"slow_clock"`
}

func (h host) address(scheme string) string { return scheme + h.BMC + h.System }

func (h host) bmcIP() string { return h.BMC[strings.LastIndex(h.BMC, "/")+1:] }

func (h host) selfSigned() bool { return strings.HasPrefix(h.BMC, "https:") }

// bmc returns the value of a node's bmc.
func (h host) bmc(scheme string) string {
	return fmt.Sprintf(`{ address = %q, username = "admin", password = %q, disable_certificate_verification = %t }`, h.address(scheme), h.Password, h.selfSigned())
}

func enterLab(t testing.TB) *lab {
	l := &lab{t: t, dir: os.Getenv("IRONIC_TEST_METAL_LAB")}
	if l.dir == "" {
		t.Skip(`needs the network of a lab of virtual servers: run "make test-metal", "make test-hardware" or "make test-upgrade" as root`)
	}
	if err := json.Unmarshal([]byte(l.read("hosts.json")), &l.hosts); err != nil || len(l.hosts) != 3 {
		t.Fatalf("the lab has %d hosts, not 3: %v", len(l.hosts), err)
	}
	l.env = map[string]string{}
	for _, export := range regexp.MustCompile(`export (\w+)='(.*)'`).FindAllStringSubmatch(l.read("bootstrap/provider.env"), -1) {
		l.env[export[1]] = export[2]
	}
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(l.read("bootstrap/ca.crt")))
	l.api = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12}}}
	l.earlier = map[string]int{}
	for _, h := range l.hosts {
		for _, log := range []string{"serial.log", "boots.log", "fetched.log"} {
			l.earlier[h.Name+"/"+log] = len(l.read(h.Name + "/" + log))
		}
	}
	return l
}

func (l *lab) read(name string) string {
	l.t.Helper()
	content, err := os.ReadFile(filepath.Join(l.dir, name))
	if err != nil {
		l.t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r", "")
}

func (l *lab) get(path string) testbed.Object {
	l.t.Helper()
	request, err := http.NewRequestWithContext(l.t.Context(), http.MethodGet, l.env["IRONIC_ENDPOINT"]+path, nil)
	if err != nil {
		l.t.Fatal(err)
	}
	request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	request.SetBasicAuth(l.env["IRONIC_HTTP_BASIC_USERNAME"], l.env["IRONIC_HTTP_BASIC_PASSWORD"])
	reply, err := l.api.Do(request)
	if err != nil {
		l.t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		l.t.Fatalf("GET %s: %s, %v: %s", path, reply.Status, err, body)
	}
	return testbed.ParseObject(string(body))
}

func (l *lab) node(h host) testbed.Object { return l.get("/nodes/" + h.Name) }

// moves counts how often Ironic has logged that a node went from one provision state to another.
func (l *lab) moves(uuid, from, to string) int {
	return strings.Count(l.read("ironic.log"), "Node "+uuid+` moved to provision state "`+to+`" from state "`+from+`"`)
}

// logged returns what one of a host's logs has gained during this test.
func (l *lab) logged(h host, log string) string {
	return l.read(h.Name + "/" + log)[l.earlier[h.Name+"/"+log]:]
}

func (l *lab) lines(h host, log string) []string { return strings.Fields(l.logged(h, log)) }

// starts is the BMC's count of boots. For each, it has the device that the machine tried first: Cd, Pxe or Hdd.
func (l *lab) starts(h host) []string { return l.lines(h, "boots.log") }

func (l *lab) hasStarted(h host, want string) {
	l.t.Helper()
	l.equal("the boots that "+h.Name+"'s BMC has counted", strings.Join(l.starts(h), " "), want)
}

// boots returns what a deployed image printed on the host's serial console, for each boot.
func (l *lab) boots(h host) []string {
	var boots []string
	for _, rest := range strings.Split(l.logged(h, "serial.log"), "metal-lab: image ")[1:] {
		if printed, _, booted := strings.Cut(rest, "metal-lab: booted"); booted {
			boots = append(boots, printed)
		}
	}
	return boots
}

func (l *lab) await(what string, happened func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			l.t.Fatalf("waited %s for %s; the logs are in %s", patience, what, l.dir)
		}
	}
}

func (l *lab) workspace() *testbed.Workspace {
	w := testbed.NewWorkspace(l.t)
	w.Env = []string{"TF_LOG_PROVIDER=INFO", "TF_LOG_PATH=" + filepath.Join(l.dir, "provider.log")}
	for name, value := range l.env {
		w.Env = append(w.Env, name+"="+value)
	}
	return w
}

// example returns a workspace with a copy of one of examples/.
func (l *lab) example(name string) *testbed.Workspace {
	w := l.workspace()
	w.CopyFrom(filepath.Join(testbed.Root(), "examples", name))
	return w
}

func (l *lab) stage(name string, run func()) {
	start := time.Now()
	run()
	l.t.Logf("%s: %s", name, time.Since(start).Round(time.Second))
}

func (l *lab) equal(what string, got, want any) {
	l.t.Helper()
	if got != want {
		l.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
