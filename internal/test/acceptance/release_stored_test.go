package acceptance_test

import (
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// stored is what a user is left with after an apply.
type stored struct {
	// Files are the state and the cache directory.
	Files storedFiles `json:"files"`
	// Ironic holds the records of each collection, with our markers in them.
	// A node also has its "bios" and "vifs", which Ironic serves apart.
	Ironic map[string][]testbed.Object `json:"ironic"`
}

type storedFiles map[string]storedFile

type storedFile struct {
	Content string `json:"content"`
	// Modified is kept here because git drops it, and the cache compares it.
	Modified time.Time `json:"modified"`
}

func recordFiles(t *testing.T, dir string, wanted func(name string) bool) storedFiles {
	t.Helper()
	files := storedFiles{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !wanted(name) {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files[name] = storedFile{Content: readFile(t, dir, name), Modified: info.ModTime().UTC()}
		}
		return err
	}))
	return files
}

func (files storedFiles) restore(t *testing.T, dir string) {
	t.Helper()
	for name, file := range files {
		at := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(at), 0o750))
		must(t, os.WriteFile(at, []byte(file.Content), 0o600))
		must(t, os.Chtimes(at, file.Modified, file.Modified))
	}
}

func (s *stored) recordIronic(ironic *testbed.Ironic) {
	paths := []string{"nodes?detail=true", "ports?detail=true", "portgroups?detail=true", "allocations", "deploy_templates?detail=true"}
	if ironic.Offers(92) {
		paths = append(paths, "runbooks?detail=true")
	}
	s.Ironic = map[string][]testbed.Object{}
	list := func(path, key string) []testbed.Object {
		objects := ironic.Call(http.MethodGet, "/v1/"+path, nil).Objects(key)
		for _, object := range objects {
			maps.DeleteFunc(object, func(_ string, value any) bool {
				return value == nil || strings.Contains(testbed.Object{"": value}.Text(""), `"href"`)
			})
		}
		return objects
	}
	for _, path := range paths {
		collection, _, _ := strings.Cut(path, "?")
		s.Ironic[collection] = list(path, collection)
	}
	for _, node := range s.Ironic["nodes"] {
		for _, part := range []string{"bios", "vifs"} {
			node[part] = list("nodes/"+node.Text("uuid")+"/"+part, part)
		}
	}
}

// restoreIronic makes the records again through the API, so that it works on any Ironic.
func (s *stored) restoreIronic(t *testing.T, ironic *testbed.Ironic) {
	t.Helper()
	create := func(collection string, fields ...string) {
		for _, object := range s.Ironic[collection] {
			body := maps.Clone(object)
			maps.DeleteFunc(body, func(field string, value any) bool {
				return value == nil || (!slices.Contains(fields, field) && !strings.HasSuffix(field, "_interface"))
			})
			ironic.Call(http.MethodPost, "/v1/"+collection, body)
		}
	}
	create("nodes", "uuid", "name", "driver", "driver_info", "properties", "extra", "resource_class", "shard")
	create("portgroups", "uuid", "node_uuid", "name")
	create("ports", "uuid", "node_uuid", "address", "portgroup_uuid")
	create("deploy_templates", "uuid", "name", "steps", "extra")
	create("runbooks", "uuid", "name", "steps", "extra")
	for _, node := range s.Ironic["nodes"] {
		restoreNode(t, ironic, node)
	}
	for _, allocation := range s.Ironic["allocations"] {
		allocation["node"] = allocation["node_uuid"]
	}
	create("allocations", "uuid", "name", "resource_class", "extra", "node")
}

func restoreNode(t *testing.T, ironic *testbed.Ironic, node testbed.Object) {
	t.Helper()
	id, state := node.Text("uuid"), node.Text("provision_state")
	ironic.Call(http.MethodPut, "/v1/nodes/"+id+"/traits", testbed.Object{"traits": node["traits"]})
	ironic.Provision(id, "manage", "inspect")
	for _, setting := range node.Objects("bios") {
		setBIOSByHand(t, ironic, id, "clean", setting.Text("name"), setting.Text("value"))
	}
	if state != "manageable" {
		ironic.Provision(id, "provide")
	}
	for _, vif := range node.Objects("vifs") {
		ironic.Call(http.MethodPost, "/v1/nodes/"+id+"/vifs", vif)
	}
	if state == "active" {
		ironic.Provision(id, "active")
		ironic.Set(id, "/instance_info", node["instance_info"])
		ironic.Set(id, "/protected", node["protected"])
		// An allocation sets instance_uuid by itself.
		if node["allocation_uuid"] == nil {
			ironic.Set(id, "/instance_uuid", node["instance_uuid"])
		}
	}
	if node.Text("retired") == "true" {
		ironic.Set(id, "/retired", true)
		ironic.Set(id, "/retired_reason", node["retired_reason"])
	}
}
