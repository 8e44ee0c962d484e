//go:build unix

package acceptance_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestMakeInstallIsFoundByAPlainInit(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "a home")
	// Go keeps the real HOME, for its caches. The binary that the other tests run stands in for
	// the "build" target, which would link it once more.
	binary := testbed.ProviderBinary(t)
	install := exec.CommandContext(t.Context(), "make", "-f", filepath.Join(testbed.Root(), "GNUmakefile"), "-I", testbed.Root(),
		"--assume-old=build", "install", "VERSION=v9.8.7", "PLUGIN_DIR="+filepath.Join(home, ".terraform.d", "plugins"))
	install.Dir = filepath.Dir(binary)
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("make install: %v\n%s", err, out)
	}

	w := testbed.NewWorkspace(t)
	w.Write(".terraformrc", "")
	// Should init miss the folder, it must fail rather than ask a registry.
	w.Env = []string{"HOME=" + home, "HTTPS_PROXY=http://" + testbed.ClosedAddress(t)}
	w.CopyFrom(filepath.Join(testbed.Root(), "examples", "standalone"))
	if out := w.Run("init"); !strings.Contains(out, "Installed metalseed/ironic v9.8.7") {
		t.Errorf("terraform init printed:\n%s", out)
	}
	w.Run("validate")
}

func TestReadmeShowsTheStandaloneExample(t *testing.T) {
	t.Parallel()
	checkout := testbed.NewWorkspace(t)
	checkout.Dir = testbed.Root()
	if !strings.Contains(checkout.Read("README.md"), "```hcl\n"+checkout.Read("examples/standalone/main.tf")+"```") {
		t.Error("README.md's HCL differs from examples/standalone/main.tf")
	}
}
