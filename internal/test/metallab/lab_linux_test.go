// Package metallab_test applies some of examples/ to virtual servers, through a real Ironic and its
// real agent. "make test-metal" and "make test-upgrade" start the lab in ./lab and run a test in its network.
package metallab_test

import (
	"encoding/json"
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
	ironicURL   = "http://172.22.0.2:6385/v1"
	mirrorURL   = "http://172.22.0.2:8080/images/"
	debianURL   = "http://172.22.0.2:8080/debian/"
	ipmiOfHost2 = "ipmi://172.22.0.2:6230"
	cacheAt     = "172.22.0.2:80"

	patience = 10 * time.Minute
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

// lab is the running lab, as seen from inside its network.
type lab struct {
	t     *testing.T
	dir   string
	hosts []host
	// env is from the bootstrap host's provider.env.
	env map[string]string
	// earlier is how much of each host's console other tests have caused.
	earlier map[string]int
}

type host struct {
	Name     string `json:"name"`
	MAC      string `json:"mac"`
	BMC      string `json:"redfish_address"`
	System   string `json:"redfish_system_id"`
	Password string `json:"redfish_password"`
}

func (h host) virtualMedia() string { return "redfish-virtualmedia+" + h.BMC + h.System }

func enterLab(t *testing.T) *lab {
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
	l.earlier = map[string]int{}
	for _, h := range l.hosts {
		l.earlier[h.Name] = len(l.read(h.Name + "/serial.log"))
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
	request, err := http.NewRequestWithContext(l.t.Context(), http.MethodGet, ironicURL+path, nil)
	if err != nil {
		l.t.Fatal(err)
	}
	request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	request.SetBasicAuth(l.env["IRONIC_HTTP_BASIC_USERNAME"], l.env["IRONIC_HTTP_BASIC_PASSWORD"])
	reply, err := http.DefaultClient.Do(request)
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

// boots returns what a deployed image printed on the host's serial console, for each boot.
func (l *lab) boots(h host) []string {
	var boots []string
	for _, rest := range strings.Split(l.read(h.Name + "/serial.log")[l.earlier[h.Name]:], "metal-lab: image ")[1:] {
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
