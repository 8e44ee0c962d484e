package acceptance_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// Examples hold addresses that may be somebody's, so they are validated and never planned.
func TestEveryExampleIsValid(t *testing.T) {
	t.Parallel()
	examples := filepath.Join(testbed.Root(), "examples")
	var folders []string
	err := fs.WalkDir(os.DirFS(examples), ".", func(file string, _ fs.DirEntry, err error) error {
		if (path.Ext(file) == ".tf" || strings.HasSuffix(file, ".tfquery.hcl")) && !slices.Contains(folders, path.Dir(file)) {
			folders = append(folders, path.Dir(file))
		}
		return err
	})
	if err != nil || len(folders) == 0 {
		t.Fatalf("found %d examples: %v", len(folders), err)
	}

	for _, folder := range folders {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			w := testbed.NewWorkspace(t)
			w.CopyFrom(filepath.Join(examples, folder))
			files, _ := fs.Glob(os.DirFS(w.Dir), "*.tf")
			var config string
			for _, file := range files {
				config += w.Read(file)
			}
			if !strings.Contains(config, "required_providers") {
				w.Write("versions.tf", testbed.RequiredProviders)
			}
			if strings.Contains(config, "provider::") {
				w.RequireVersion("1.8.0", "provider functions")
			}
			if strings.Contains(config, "_wo ") {
				w.RequireVersion("1.11.0", "write-only arguments")
			}
			if strings.Contains(config, "identity = ") {
				w.RequireVersion("1.12.0", "resource identities")
			}
			if strings.Contains(config, `action "`) {
				w.RequireVersion("1.14.0", "actions")
			}
			if strings.Contains(config, installerSource) {
				w.Run("init", "-plugin-dir="+w.PluginDir(installerSource))
			}
			if strings.Contains(config, `required_version = ">= 1.11"`) {
				w.RequireVersion("1.11.0", "write-only arguments")
			}
			if strings.Contains(config, `module "`) {
				w.Run("get")
			}
			validate := []string{"validate"}
			if queries, _ := fs.Glob(os.DirFS(w.Dir), "*.tfquery.hcl"); len(queries) > 0 {
				w.RequireVersion("1.14.0", "list resources")
				validate = append(validate, "-query")
			}
			w.Run(validate...)
		})
	}
}
