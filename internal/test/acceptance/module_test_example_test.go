package acceptance_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestModuleTestExamplePasses(t *testing.T) {
	t.Parallel()
	const testFile, exampleURL = "tests/host.tftest.hcl", "http://127.0.0.1:16385"
	ironic := testbed.FakeOnly(t, "the example's BMC does not exist", fakeironic.Options{})
	w := testbed.NewWorkspace(t)
	w.RequireVersion("1.11.0", "the example's test runs")
	w.CopyFrom(filepath.Join(testbed.Root(), "examples", "module-test"))
	tests := strings.ReplaceAll(w.Read(testFile), exampleURL, ironic.URL)
	if !strings.Contains(tests, ironic.URL) {
		t.Fatalf("%s does not name %s", testFile, exampleURL)
	}
	w.Write(testFile, tests)

	if out := w.Run("test"); !strings.Contains(out, "2 passed, 0 failed") {
		t.Errorf("terraform test printed:\n%s", out)
	}
	var verbs []string
	for _, request := range ironic.RequestsTo("PUT", "/states/provision") {
		verbs = append(verbs, request.Verb())
	}
	if want := []string{"manage", "inspect", "provide", "active", "deleted"}; !slices.Equal(verbs, want) {
		t.Errorf("the verbs were %q, want %q", verbs, want)
	}
	if ironic.HasNode("web-0") {
		t.Error("the test left its node behind")
	}

	// The second run has no assertion, so show that it can fail.
	w.Write(testFile, strings.Replace(tests, `bmc_password = "second"`, `image_url = "http://127.0.0.1/images/next.qcow2"`, 1))
	if out, err := w.Try("test"); err == nil || !strings.Contains(out, "Plan would touch the disks of host") {
		t.Errorf("with a new image, terraform test gave %v:\n%s", err, out)
	}
}
