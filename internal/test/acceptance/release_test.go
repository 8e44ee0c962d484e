package acceptance_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// Each folder of testdata/releases holds a configuration, what one release stored when it applied
// that, and what the release offered. CONTRIBUTING.md says how to add one.
var record = flag.String("record", "", "the folder of testdata/releases to write from this build")

// releaseMirror is the address in the configurations' source_url. Only recording listens on it.
const releaseMirror = "127.0.0.1:18474"

// providerHost is left out of state, since Terraform and OpenTofu each assume their own.
var providerHost = regexp.MustCompile(`[a-z.]+/metalseed/`)

// stored is what a user is left with after an apply.
type stored struct {
	// Files are the state and the cache directory.
	Files map[string]storedFile `json:"files"`
	// Ironic holds the records of each collection, with our markers in them.
	Ironic map[string][]testbed.Object `json:"ironic"`
}

type storedFile struct {
	Content string `json:"content"`
	// Modified is kept here because git drops it, and the cache compares it.
	Modified time.Time `json:"modified"`
}

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join("testdata", "releases", "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no releases: %v", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			test(t, dir)
		})
	}
}

func TestReleasedStateMarkersAndCacheOpenUnchanged(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, dir string) {
		if filepath.Base(dir) == *record {
			recordStored(t, dir)
		}
		var kept stored
		must(t, json.Unmarshal([]byte(readFile(t, dir, "stored.json")), &kept))
		ironic := testbed.New(t)
		w := releaseWorkspace(t, ironic, dir)
		kept.restore(t, ironic, w)

		plansNothing(t, w)
		omits(t, "the apply", apply(w), "Warning: Host", "Warning: Node", "image cache")
		equal(t, "writes", ironic.Writes(), nil)

		// With the deployments gone from state, only their markers can prevent a second deploy.
		w.Run("state", "rm", "ironic_deployment.master", "ironic_deployment.worker")
		apply(w)
		w.Write("main.tf", strings.ReplaceAll(w.Read("main.tf"), `"fake-hardware"`, `"fake-hardware"`+"\ndescription = \"updated\""))
		apply(w)
		plansNothing(t, w)
		equal(t, "provision requests", ironic.RequestsTo(http.MethodPut, "/states/provision"), nil)
	})
}

func releaseWorkspace(t *testing.T, ironic *testbed.Ironic, dir string) *testbed.Workspace {
	t.Helper()
	w := workspace(t, readFile(t, dir, "main.tf"))
	w.RequireVersion("1.11.0", "write-only arguments")
	w.Write("terraform.tfvars", text("url", ironic.URL))
	return w
}

func (s stored) restore(t *testing.T, ironic *testbed.Ironic, w *testbed.Workspace) {
	t.Helper()
	for name, file := range s.Files {
		at := filepath.Join(w.Dir, name)
		must(t, os.MkdirAll(filepath.Dir(at), 0o750))
		w.Write(name, file.Content)
		must(t, os.Chtimes(at, file.Modified, file.Modified))
	}
	create := func(collection string, from testbed.Object, fields ...string) {
		body := maps.Clone(from)
		maps.DeleteFunc(body, func(field string, value any) bool {
			return value == nil || (!slices.Contains(fields, field) && !strings.HasSuffix(field, "_interface"))
		})
		ironic.Call(http.MethodPost, "/v1/"+collection, body)
	}
	for _, node := range s.Ironic["nodes"] {
		create("nodes", node, "uuid", "name", "driver", "driver_info", "properties", "extra", "resource_class")
	}
	for _, group := range s.Ironic["portgroups"] {
		create("portgroups", group, "uuid", "node_uuid", "name")
	}
	for _, port := range s.Ironic["ports"] {
		create("ports", port, "uuid", "node_uuid", "address", "portgroup_uuid")
	}
	for _, node := range s.Ironic["nodes"] {
		id := node.Text("uuid")
		ironic.Call(http.MethodPut, "/v1/nodes/"+id+"/traits", testbed.Object{"traits": node["traits"]})
		ironic.Provision(id, "manage", "inspect", "provide")
		if node.Text("provision_state") == "active" {
			ironic.Provision(id, "active")
			ironic.Set(id, "/instance_info", node["instance_info"])
			ironic.Set(id, "/protected", node["protected"])
		}
	}
	for _, allocation := range s.Ironic["allocations"] {
		allocation["node"] = allocation["node_uuid"]
		create("allocations", allocation, "uuid", "name", "resource_class", "extra", "node")
	}
}

func recordStored(t *testing.T, dir string) {
	t.Helper()
	mirror := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("a system")) }))
	must(t, mirror.Listener.Close())
	mirror.Listener = testbed.Listen(t, releaseMirror)
	mirror.Start()
	defer mirror.Close()

	ironic := testbed.NewReal(t, "")
	w := releaseWorkspace(t, ironic, dir)
	apply(w)

	kept := stored{Files: map[string]storedFile{}, Ironic: map[string][]testbed.Object{}}
	must(t, fs.WalkDir(os.DirFS(w.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || (name != "terraform.tfstate" && !strings.HasPrefix(name, "cache/")) {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			kept.Files[name] = storedFile{Content: providerHost.ReplaceAllString(w.Read(name), "metalseed/"), Modified: info.ModTime().UTC()}
		}
		return err
	}))
	for _, collection := range []string{"nodes", "ports", "portgroups", "allocations"} {
		query := "?detail=true"
		if collection == "allocations" {
			query = ""
		}
		kept.Ironic[collection] = ironic.Call(http.MethodGet, "/v1/"+collection+query, nil).Objects(collection)
		for _, object := range kept.Ironic[collection] {
			maps.DeleteFunc(object, func(_ string, value any) bool { return strings.Contains(testbed.Object{"": value}.Text(""), `"href"`) })
		}
	}
	encoded, err := json.MarshalIndent(kept, "", " ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "stored.json"), append(encoded, '\n'), 0o600))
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
