package acceptance_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// databaseSetting is the line of ironic.conf that says where the database is.
var databaseSetting = regexp.MustCompile(`(?m)^connection = sqlite:[^?\n]+`)

func TestReleasedBootstrapFolderKeepsItsSecretsAndDatabase(t *testing.T) {
	t.Parallel()
	eachRelease(t, "bootstrap.flags", func(t *testing.T, dir string, recording bool) {
		flags := strings.Fields(readFile(t, dir, "bootstrap.flags"))
		initialize := func(folder string, flags ...string) {
			t.Helper()
			args := append([]string{"bootstrap", "init", "--dir", folder}, flags...)
			if out, err := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), args...).CombinedOutput(); err != nil {
				t.Fatalf("bootstrap init: %v\n%s", err, out)
			}
		}
		if recording {
			// Init keeps the secrets that it finds. These are plainly made up, so they can be committed.
			folder := t.TempDir()
			storedFiles{
				"secrets/ironic-password": {"a-made-up-password\n", time.Now()},
				"secrets/cache-token":     {"a-made-up-cache-token\n", time.Now()},
				"ironic.conf.d/site.conf": {"[DEFAULT]\ndebug = true\n", time.Now()},
			}.restore(t, folder)
			initialize(folder, flags...)
			writeJSON(t, filepath.Join(dir, "bootstrap.json"), recordFiles(t, folder, func(name string) bool { return name != "terraform-provider-ironic" }))
		}
		var released storedFiles
		must(t, json.Unmarshal([]byte(readFile(t, dir, "bootstrap.json")), &released))
		folder := t.TempDir()
		released.restore(t, folder)

		// Without --force, init fails if it takes a released file for one that the user has edited.
		initialize(folder)
		remembered := readFile(t, folder, "settings.json")
		initialize(folder, flags...)
		equal(t, "the settings that init found with no flags", remembered, readFile(t, folder, "settings.json"))
		for name, file := range released {
			if strings.HasPrefix(name, "secrets/") || strings.HasPrefix(name, "ironic.conf.d/") {
				equal(t, name, readFile(t, folder, name), file.Content)
			}
		}
		password, token := strings.TrimSpace(released["secrets/ironic-password"].Content), strings.TrimSpace(released["secrets/cache-token"].Content)
		mentions(t, readFile(t, folder, "provider.env"), password, token)
		mentions(t, readFile(t, folder, "cache.env"), token)
		database := databaseSetting.FindString(released["ironic.conf"].Content)
		if database == "" {
			t.Fatal("the released ironic.conf names no database")
		}
		equal(t, "the database", databaseSetting.FindString(readFile(t, folder, "ironic.conf")), database)
	})
}
