package acceptance_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// Each folder of testdata/releases holds a configuration, and what one release stored when it
// applied that. CONTRIBUTING.md says how to add one.
var record = flag.String("record", "", "the folder of testdata/releases to write from this build")

const (
	releasesDir = "testdata/releases"
	// releaseMirror is the address in the configurations' source_url. Only recording listens on it.
	releaseMirror = "127.0.0.1:18474"
	// recordedHealth is the address of the recorded ready checks. A test puts its own server's in its place.
	recordedHealth = "127.0.0.1:18475"
	// fakeFolder, inside a release's folder, is for what only the fake Ironic can store.
	fakeFolder = "fake"
)

// providerHost is left out of state, since Terraform and OpenTofu each assume their own.
var providerHost = regexp.MustCompile(`[a-z.]+/metalseed/`)

// eachRelease runs a test for each folder that has the file, and says whether to record that folder.
func eachRelease(t *testing.T, file string, test func(t *testing.T, dir string, recording bool)) {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(releasesDir, "*", file))
	if err != nil || len(found) == 0 {
		t.Fatalf("no release has %s: %v", file, err)
	}
	for _, path := range found {
		release, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(path), releasesDir+"/"), "/")
		t.Run(release, func(t *testing.T) { test(t, filepath.Dir(path), release == *record) })
	}
}

func TestReleasedStateMarkersAndCacheOpenUnchanged(t *testing.T) {
	t.Parallel()
	eachRelease(t, "main.tf", func(t *testing.T, dir string, recording bool) {
		if recording {
			recordStored(t, testbed.NewReal(t, ""), dir)
		}
		t.Parallel()
		opensUnchanged(t, testbed.New(t), dir)
	})
	t.Run(fakeFolder, func(t *testing.T) {
		eachRelease(t, filepath.Join(fakeFolder, "main.tf"), func(t *testing.T, dir string, recording bool) {
			const reason = "needs Neutron, RAID, firmware and runbooks"
			if recording {
				recordStored(t, testbed.FakeOnly(t, reason, fakeironic.Options{}), dir)
			}
			opensUnchanged(t, testbed.FakeOnly(t, reason, fakeironic.Options{}), dir)
		})
	})
}

func opensUnchanged(t *testing.T, ironic *testbed.Ironic, dir string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	health := server.Listener.Addr().String()
	var kept stored
	must(t, json.Unmarshal([]byte(strings.ReplaceAll(readFile(t, dir, "stored.json"), recordedHealth, health)), &kept))
	w := releaseWorkspace(t, ironic, dir, health)
	kept.Files.restore(t, w.Dir)
	replaceInPrivateState(t, w, recordedHealth, health)
	kept.restoreIronic(t, ironic)
	released := stateAttributes(w)

	plansNothing(t, w)
	omits(t, "the apply", apply(w), "Warning: Host", "Warning: Node", "image cache")
	equal(t, "writes", ironic.Writes(), nil)
	opened := stateAttributes(w)
	for name, value := range released {
		equal(t, name, opened[name], value)
	}

	// The bootstrap host gains TLS, loses it, and gains it again.
	for _, scheme := range []string{"https", "http", "https"} {
		w.Env = append(w.Env, "IRONIC_BOOTSTRAP_SCHEME="+scheme)
		movesNoHost(t, w)
		mentions(t, w.Read("terraform.tfstate"), `"deploy_kernel": "`+scheme+"://")
	}

	// With the deployments gone from state, only their markers can prevent a second deploy.
	forget := []string{"state", "rm"}
	for address := range strings.FieldsSeq(w.Run("state", "list")) {
		if strings.HasPrefix(address, "ironic_deployment.") {
			forget = append(forget, address)
		}
	}
	w.Run(forget...)
	apply(w)
	w.Write("main.tf", strings.ReplaceAll(w.Read("main.tf"), `"fake-hardware"`, `"fake-hardware"`+"\ndescription = \"updated\""))
	apply(w)
	plansNothing(t, w)
	equal(t, "provision requests", ironic.RequestsTo(http.MethodPut, "/states/provision"), nil)
	equal(t, "power requests", ironic.RequestsTo(http.MethodPut, "/states/power"), nil)
}

var privateState = regexp.MustCompile(`"private": "[^"]+"`)

// replaceInPrivateState reaches text that state holds under two layers of base64.
func replaceInPrivateState(t *testing.T, w *testbed.Workspace, from, to string) {
	t.Helper()
	w.Write("terraform.tfstate", privateState.ReplaceAllStringFunc(w.Read("terraform.tfstate"), func(member string) string {
		var instance struct{ Private []byte }
		var values map[string][]byte
		must(t, json.Unmarshal([]byte("{"+member+"}"), &instance))
		must(t, json.Unmarshal(instance.Private, &values))
		for key, value := range values {
			values[key] = bytes.ReplaceAll(value, []byte(from), []byte(to))
		}
		encoded, err := json.Marshal(values)
		must(t, err)
		return fmt.Sprintf(`"private": %q`, base64.StdEncoding.EncodeToString(encoded))
	}))
}

// refreshedAttributes describe the moment of the last plan or refresh, so a new one may change them.
var refreshedAttributes = []string{"disk_action", "downtime", "instance_uuid", "power_state", "provision_state"}

// stateAttributes returns each value in state that is not null, by its resource and path.
// Objects are taken apart, since a later release may add members.
func stateAttributes(w *testbed.Workspace) map[string]string {
	values := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for key, member := range value {
				if !slices.Contains(refreshedAttributes, key) {
					add(name+"."+key, member)
				}
			}
		case []any:
			for i, member := range value {
				add(fmt.Sprintf("%s[%d]", name, i), member)
			}
		default:
			values[name] = fmt.Sprint(value)
		}
	}
	for _, resource := range testbed.ParseObject(w.Read("terraform.tfstate")).Objects("resources") {
		for _, instance := range resource.Objects("instances") {
			add(fmt.Sprintf("%s.%s[%s]", resource.Text("type"), resource.Text("name"), instance.Text("index_key")), instance["attributes"])
		}
	}
	return values
}

func releaseWorkspace(t *testing.T, ironic *testbed.Ironic, dir, health string) *testbed.Workspace {
	t.Helper()
	w := testbed.NewWorkspace(t)
	w.RequireVersion("1.11.0", "write-only arguments")
	w.CopyFrom(dir)
	w.Write("versions.tf", testbed.RequiredProviders)
	w.Env = []string{"TF_VAR_url=" + ironic.URL, "TF_VAR_health=" + health}
	return w
}

func recordStored(t *testing.T, ironic *testbed.Ironic, dir string) {
	t.Helper()
	const image = "a system"
	for _, address := range []string{releaseMirror, recordedHealth} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/SHA256SUMS") {
				fmt.Fprintln(w, cacheDigest(image), " system.qcow2")
			} else if strings.HasSuffix(r.URL.Path, ".qcow2") {
				fmt.Fprint(w, disk(image))
			} else {
				fmt.Fprint(w, image)
			}
		}))
		must(t, server.Listener.Close())
		server.Listener = testbed.Listen(t, address)
		server.Start()
		defer server.Close()
	}
	w := releaseWorkspace(t, ironic, dir, recordedHealth)
	apply(w)
	w.Write("terraform.tfstate", providerHost.ReplaceAllString(w.Read("terraform.tfstate"), "metalseed/"))

	kept := stored{Files: recordFiles(t, w.Dir, func(name string) bool { return name == "terraform.tfstate" || strings.HasPrefix(name, "cache/") })}
	kept.recordIronic(ironic)
	writeJSON(t, filepath.Join(dir, "stored.json"), kept)
}

func writeJSON(t *testing.T, path string, value any) {
	t.Helper()
	encoded, err := json.MarshalIndent(value, "", " ")
	must(t, err)
	must(t, os.WriteFile(path, append(encoded, '\n'), 0o600))
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
