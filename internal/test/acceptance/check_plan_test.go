package acceptance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// checkPlan runs the command, and returns its exit code and all that it printed.
func checkPlan(t *testing.T, input string) (int, string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), "check-plan")
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

// passesCheckPlan checks the plan that reportedPlan saved.
func passesCheckPlan(t *testing.T, w *testbed.Workspace) bool {
	t.Helper()
	code, out := checkPlan(t, w.Run("show", "-json", "saved"))
	if code != 0 && code != 2 {
		t.Fatalf("check-plan exited with %d: %s", code, out)
	}
	return code == 0
}

// planIsChecked saves a plan, and expects the exit code and a phrase from check-plan.
func planIsChecked(t *testing.T, w *testbed.Workspace, wantCode int, phrase string, planFlags ...string) {
	t.Helper()
	w.Run(append([]string{"plan", "-out=saved"}, planFlags...)...)
	code, out := checkPlan(t, w.Run("show", "-json", "saved"))
	equal(t, "exit code for "+phrase, code, wantCode)
	mentions(t, out, phrase)
	omits(t, "the output", out, "hunter2")
}

const harmlessPlan = "takes no host down"

func TestCheckPlanListsResources(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	planIsChecked(t, h.w, 0, harmlessPlan)
	planIsChecked(t, h.w, 2, h.name+" ironic_deployment.host may be undeployed", "-destroy")
	planIsChecked(t, h.w, 2, h.name+" ironic_deployment.host may be undeployed, may be reimaged", "-replace=ironic_deployment.host")

	h.w.Write("main.tf", h.config(`user_data = "hunter2"`, `on_change = "rebuild"`))
	planIsChecked(t, h.w, 2, h.name+" ironic_deployment.host may be rebuilt")
	power := func(target string) string {
		return strings.Replace(h.config(), "available = true", "available = true\n"+text("target_power_state", target), 1)
	}
	h.w.Write("main.tf", power("power on"))
	planIsChecked(t, h.w, 0, harmlessPlan)
	h.w.Write("main.tf", power("rebooting"))
	planIsChecked(t, h.w, 2, h.name+" ironic_node.host may be rebooted")
	h.receivedSince()
}

func TestCheckPlanJudgesATargetedPlanByWhatItHolds(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.Write("main.tf", h.config(`user_data = "hunter2"`))
	planIsChecked(t, h.w, 2, h.name+" ironic_deployment.host may be rebuilt", "-target=ironic_deployment.host")
	planIsChecked(t, h.w, 0, harmlessPlan, "-target=ironic_node.host")
	h.w.Run("apply", "saved")
	h.receivedSince()
}

func TestCheckPlanListsDowntimeThatNoArgumentShows(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 1)
	g.edit("available = true", "available = true\n"+text("target_power_state", "rebooting"))
	rebooted := g.names[0] + " ironic_deployment.m0 may be rebooted"
	planIsChecked(t, g.w, 2, rebooted)

	// The node takes the new target into its state, and the reboot stays owed.
	g.w.Write("fail-before", "")
	mentions(t, fails(t, g.w, "apply", "saved"), "rollout.before failed")
	planIsChecked(t, g.w, 2, rebooted)

	g.mendHook("before")
	g.w.Run("apply", "saved")
	g.ranHooks(turnFor("reboot"))
	planIsChecked(t, g.w, 0, harmlessPlan)
}

func TestCheckPlanSeesIntoAModuleUnderAnAliasAndHidesSecrets(t *testing.T) {
	t.Parallel()
	w := workspace(t, providerBlock(testbed.New(t), `alias = "site"`)+block(`module "rack"`, `source = "./rack"`, "providers = { ironic = ironic.site }"))
	must(t, os.Mkdir(filepath.Join(w.Dir, "rack"), 0o750))
	w.Write("rack/main.tf", testbed.RequiredProviders+block(`resource "ironic_node_v1" "host"`, `name = sensitive("hunter2")`, fakeHardware, "available = true"))
	w.Run("get")
	planIsChecked(t, w, 2, "(sensitive value) module.rack.ironic_node_v1.host may be cleaned")
}

func TestCheckPlanListsServicingAndActions(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.FakeOnly(t, noServiceSteps, fakeironic.Options{}))
	h.w.RequireVersion("1.14.0", "actions")
	h.w.Write("main.tf", strings.Replace(h.config(), "available = true", "available = true\nservice_when_deployed = true\n"+biosSetting("SetupPassword", "hunter2"), 1))
	planIsChecked(t, h.w, 2, h.name+" ironic_node.host may be serviced")

	h.w.Write("main.tf", h.config()+powerActionBlock("on", h.name, "power on")+powerActionBlock("off", h.name, "power off")+
		block(`action "ironic_service" "bios"`, block("config", "node_uuid = ironic_node.host.id",
			`steps = [{ interface = "bios", step = "apply_configuration", args = { settings = [{ name = "SetupPassword", value = "hunter2" }] } }]`)))
	planIsChecked(t, h.w, 0, harmlessPlan)
	planIsChecked(t, h.w, 0, harmlessPlan, "-invoke=action.ironic_power.on")
	planIsChecked(t, h.w, 2, h.name+" action.ironic_power.off may be powered off", "-invoke=action.ironic_power.off")
	planIsChecked(t, h.w, 2, h.name+" action.ironic_service.bios may be serviced", "-invoke=action.ironic_service.bios")

	h.w.Write("trigger.tf", block(`resource "terraform_data" "trigger"`,
		block("lifecycle", block("action_trigger", "events = [after_create]", "actions = [action.ironic_service.bios]"))))
	planIsChecked(t, h.w, 2, h.name+" action.ironic_service.bios may be serviced")
	h.receivedSince()
}

func TestCheckPlanRefusesWhatIsNotAWholePlan(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t), `user_data = "hunter2"`)
	h.w.RequireVersion("1.4.0", "saved plans that have failed")
	h.w.Run("plan", "-out=saved")

	inputs := map[string]string{
		"is empty":                 "",
		"is the saved plan itself": h.w.Read("saved"),
		"is not JSON":              h.w.Run("show", "saved"),
		"is the log":               h.w.Run("plan", "-json"),
		"is a state":               h.w.Run("show", "-json"),
		"is a state, not a plan":   h.w.Read("terraform.tfstate"),
	}
	h.w.Write("main.tf", h.config(`user_data = "hunter2"`, block("lifecycle", "prevent_destroy = true")))
	fails(t, h.w, "plan", "-destroy", "-out=failed")
	inputs["the plan failed"] = h.w.Run("show", "-json", "failed")
	for phrase, input := range inputs {
		code, out := checkPlan(t, input)
		equal(t, "exit code for input that "+phrase, code, 1)
		mentions(t, out, phrase, "terraform plan -out=saved")
		omits(t, "the error", out, "hunter2")
	}
}

func TestRemovedHostPassesCheckPlanAndKeepsRunning(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.RequireVersion("1.7.0", "removed blocks")
	keep := block("lifecycle", "destroy = false")
	h.w.Write("main.tf", providerBlock(h.ironic)+block("removed", "from = ironic_deployment.host", keep)+block("removed", "from = ironic_node.host", keep))
	planIsChecked(t, h.w, 0, harmlessPlan)
	h.w.Run("apply", "saved")
	omits(t, "the state", h.w.Read("terraform.tfstate"), h.name)
	holds(t, h.ironic.Node(h.name), fields{"provision_state": "active"})
	h.receivedSince()
}
