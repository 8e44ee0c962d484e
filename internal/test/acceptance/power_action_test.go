package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const invokePowerAction = "-invoke=action.ironic_power.host"

func powerActionBlock(name, node, target string, arguments ...string) string {
	return block(`action "ironic_power" "`+name+`"`, block("config", append(arguments, text("node_uuid", node), text("target", target))...))
}

func powerActionWorkspace(t *testing.T, ironic *testbed.Ironic) *testbed.Workspace {
	t.Helper()
	w := workspace(t, providerBlock(ironic))
	w.RequireVersion("1.14.0", "actions")
	return w
}

func powerActionFails(t *testing.T, w *testbed.Workspace, action string, phrases ...string) {
	t.Helper()
	w.Write("action.tf", action)
	out, err := w.Try("apply", "-auto-approve", invokePowerAction)
	if err == nil {
		t.Fatalf("the action succeeded:\n%s", out)
	}
	mentions(t, out, phrases...)
	omits(t, "the output", out, "is now", "Apply again")
}

func TestPowerActionReachesEachTarget(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w, name := powerActionWorkspace(t, ironic), ironic.Name("host")
	uuid := ironic.Enrol(name)
	ironic.Provision(uuid, "manage")

	for i, step := range []struct{ node, typed, sent, state string }{
		{name, " Power  ON\n", "power on", "power on"},
		{uuid, "power off", "power off", "power off"},
		{name, "rebooting", "rebooting", "power on"},
		{name, "soft power off", "soft power off", "power off"},
		{name, "soft rebooting", "soft rebooting", "power on"},
	} {
		w.Write("action.tf", powerActionBlock("host", step.node, step.typed, "timeout = 120"))
		mentions(t, w.Run("apply", "-auto-approve", invokePowerAction), `asking for "`+step.sent+`"`, "Host "+name+` is now "`+step.state+`"`)
		holds(t, ironic.Node(uuid), fields{"power_state": step.state, "target_power_state": ""})
		if writes := ironic.Writes(); len(writes) != i+1 {
			t.Fatalf("%d writes after %d actions", len(writes), i+1)
		}
		holds(t, testbed.ParseObject(ironic.RequestsTo(http.MethodPut, "/states/power")[i].Body), fields{"target": step.sent, "timeout": "120"})
	}
	powerActionFails(t, w, powerActionBlock("host", name+"-missing", "power on"), name+"-missing", "could not be found")
}

func TestPowerActionRefusesBadValuesAtValidation(t *testing.T) {
	t.Parallel()
	w := powerActionWorkspace(t, testbed.New(t))
	w.Write("action.tf", powerActionBlock("target", "host", "sleep")+powerActionBlock("node", " ", "power on")+
		powerActionBlock("timeout", "host", "power on", "timeout = -1"))
	out, _ := w.Try("validate")
	mentions(t, out, `"sleep" is none of`, "Invalid node_uuid", "timeout value must be between")
}

func TestPowerActionSaysWhyItFailed(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a BMC that fails and one that hangs", fakeironic.Options{})
	w, name := powerActionWorkspace(t, ironic), ironic.Name("host")
	uuid := ironic.Enrol(name)
	ironic.Provision(uuid, "manage")

	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepPower, Message: "the BMC gave no answer", Times: 1})
	powerActionFails(t, w, powerActionBlock("host", uuid, "power on"), "Node "+name, "the BMC gave no answer")
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepPower, Stall: true})
	powerActionFails(t, w, powerActionBlock("host", uuid, "rebooting", "timeout = 11"), "still waiting", name+` did not finish "rebooting" within 11s`)
}
