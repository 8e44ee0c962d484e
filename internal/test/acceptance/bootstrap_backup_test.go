package acceptance_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestBackupTakenDuringADeployIsRestoredOntoANewHost(t *testing.T) {
	t.Parallel()
	if !realironic.Wanted() {
		t.Skip("real only: the fake has no SQLite database")
	}
	bootstrap := func(args ...string) string {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), append([]string{"bootstrap"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("bootstrap %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	oldFolder, oldState, newFolder, newState, backup := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup")
	bootstrap("init", "--ip", "127.0.0.1", "--dir", oldFolder)
	ironic := testbed.NewRealIn(t, oldState, "[fake]\ndeploy_delay = 4\n")
	names, config := masterNames(ironic), mastersConfig(ironic, filledCache(t))
	before, during, after := names[0], names[1], names[2]
	only := func(name string) string { return fmt.Sprintf("-target=ironic_deployment.master[%q]", name) }
	w := workspace(t, config)
	w.Run("apply", "-auto-approve", "-target=ironic_node.master", only(before))
	ironic.Call(http.MethodPut, "/v1/nodes/"+after+"/states/power", fields{"target": "power off"})

	var output bytes.Buffer
	deploy := w.Command("apply", "-auto-approve", only(during))
	deploy.Stdout, deploy.Stderr = &output, &output
	must(t, deploy.Start())
	for deadline := time.Now().Add(2 * time.Minute); ironic.Node(during).Text("provision_state") == "available" && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	mentions(t, bootstrap("backup", backup, "--dir", oldFolder, "--state-dir", oldState), "nodes: 3,")
	if err := deploy.Wait(); err != nil {
		t.Fatalf("the deploy beside the backup: %v\n%s", err, &output)
	}
	apply(w)
	wipes, writes := wipesAndReboots(ironic), len(ironic.Writes())

	bootstrap("restore", backup, "--dir", newFolder, "--state-dir", newState)
	bootstrap("init", "--dir", newFolder)
	equal(t, "the login, the token and the CA", strings.ReplaceAll(readFile(t, newFolder, "provider.env"), newFolder, oldFolder), readFile(t, oldFolder, "provider.env"))
	ironic.MoveTo(newState)
	for name, state := range map[string]string{before: "active", during: "available", after: "available"} {
		holds(t, ironic.Node(name), fields{"provision_state": state})
	}
	mentions(t, ironic.Node(during).Text("last_error"), `taken in the state "deploying"`)
	// Ironic turns a host off if it remembers it so.
	equal(t, "a running host is remembered as off", ironic.Node(after).Text("power_state") == "power off", false)

	refusal := refusedPlan(t, w, config)
	mentions(t, refusal, "Ironic does not know host "+during, `on_lost_host = "adopt"`)
	omits(t, "the refusal", refusal, before)
	fails(t, w, "apply", "-auto-approve")
	equal(t, "writes after the refusals", ironic.Writes()[writes:], nil)

	report := reportedApply(w, withProvider(config, `on_lost_host = "adopt"`))
	equal(t, "planned wipes", report.wipes, nil)
	planned := fmt.Sprint(report.actions)
	mentions(t, planned, during, after)
	mentions(t, report.warnings, during+" will be adopted again", after+" will be adopted again")
	omits(t, "the plan", planned, before)
	for _, name := range names {
		holds(t, ironic.Node(name), fields{"provision_state": "active"})
	}
	equal(t, "wipes and reboots", wipesAndReboots(ironic), wipes)
	w.Write("main.tf", config)
	plansNothing(t, w)
}
