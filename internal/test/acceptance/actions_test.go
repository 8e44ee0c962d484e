package acceptance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	resetBIOS = `steps = [{ interface = "bios", step = "factory_reset" }]`
	// Ironic's fake hardware has this one service step that ends.
	logStep = `steps = [{ interface = "vendor", step = "log_passthrough" }]`
)

// operate writes an action and returns the arguments that invoke it.
func operate(w *testbed.Workspace, verb, node string, arguments ...string) []string {
	w.Write("action.tf", block(`action "ironic_`+verb+`" "host"`, block("config", append(arguments, text("node_uuid", node))...)))
	return []string{"apply", "-auto-approve", "-invoke=action.ironic_" + verb + ".host"}
}

func TestInspectAndCleanActionsWorkOnAnIdleHost(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name))
	w.RequireVersion("1.14.0", "actions")
	apply(w)

	mentions(t, w.Run(operate(w, "inspect", name)...), "Host "+name+` is now "manageable"`)
	set := `steps = [{ interface = " BIOS", step = "apply_configuration", args = { settings = [{ name = "Cores", value = 8 }] } }]`
	mentions(t, w.Run(operate(w, "clean", name, set)...), wipeWarning(name, "cleaned"), `is now "manageable"`)
	equal(t, "the setting", ironic.Call(http.MethodGet, "/v1/nodes/"+name+"/bios", nil).Objects("bios")[0].Text("value"), "8")
	mentions(t, fails(t, w, operate(w, "rescue", name, `password = "hunter2"`)...), `Node `+name+` is "manageable"`, `needs the state "active"`)

	w.Write("main.tf", providerBlock(ironic, "allow_wipe = false")+nodeBlock(name, fakeHardware))
	mentions(t, fails(t, w, operate(w, "clean", name, resetBIOS)...), "Plan would touch the disks of host "+name)
	receivedVerbs(t, ironic, name, "manage", "provide", "manage", "inspect", "clean")
}

func TestRescueAndUnrescueKeepTheSystemAndThePassword(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	w, name := h.w, h.name
	w.RequireVersion("1.14.0", "actions")
	for _, invoke := range []func() []string{
		func() []string { return operate(w, "clean", name, resetBIOS) },
		func() []string { return operate(w, "inspect", name) },
	} {
		mentions(t, fails(t, w, invoke()...), `needs the state "manageable" or "available"`, "Destroy its deployment first")
	}
	mentions(t, fails(t, w, operate(w, "unrescue", name)...), `needs the state "rescue"`)

	w.Write("password.tf", block(`variable "password"`, "ephemeral = true"))
	w.Env = []string{"TF_LOG_PROVIDER=trace", "TF_VAR_password=hunter2-hunter2\n"}
	out := w.Run(operate(w, "rescue", name, "password = var.password")...)
	mentions(t, out, "Host "+name+" will be rebooted into the rescue system", `is now "rescue"`)
	omits(t, "the log, state or the node", out+w.Read("terraform.tfstate")+h.ironic.Node(name).Text(), "hunter2")
	equal(t, "password", testbed.ParseObject(h.ironic.VerbRequests(name)[3].Body).Text("rescue_password"), "hunter2-hunter2")
	w.Env = w.Env[1:]
	mentions(t, w.Run("plan"), "No changes", "Host "+name+` is "rescue"`, "ironic_unrescue")

	mentions(t, w.Run(operate(w, "unrescue", name)...), `is now "active"`)
	h.receivedSince("rescue", "unrescue")
	omits(t, "the plan", w.Run("plan", "-detailed-exitcode"), "Host "+name)
}

func TestServiceActionRunsStepsAndRunbooksWithinAllowWipe(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	ironic.Require(92, "runbooks")
	h := newRunningHost(t, ironic)
	w, name, trait := h.w, h.name, customTrait(ironic, "logs")
	w.RequireVersion("1.14.0", "actions")
	h.node = providerBlock(ironic, "allow_wipe = false") + nodeBlock(name, fakeHardware, "available = true", `traits = ["`+trait+`"]`)
	runbook := func(steps string) {
		reportedApply(w, h.config()+block(`resource "ironic_runbook" "it"`, text("name", trait), steps))
	}
	runbook(logStep)

	mentions(t, w.Run(operate(w, "service", name, logStep)...), "Host "+name+" will be rebooted", `is now "active"`)
	mentions(t, w.Run(operate(w, "service", name, text("runbook", strings.ToLower(trait)))...), `is now "active"`)

	const unraid = `steps = [{ interface = "raid", step = "delete_configuration" }]`
	runbook(unraid)
	mentions(t, fails(t, w, operate(w, "service", name, text("runbook", trait))...), "raid.delete_configuration can write a disk")
	mentions(t, fails(t, w, operate(w, "service", name, unraid)...), "Plan would touch the disks of host "+name)

	runbook(`steps = [{ interface = "vendor", step = "log_passthrough", args = { password = "hidden" } }]`)
	mentions(t, fails(t, w, operate(w, "service", name, text("runbook", trait))...), "hides a secret in the runbook's steps")
	h.receivedSince("service", "service")
	plansNothing(t, w)
}

func TestFailedServiceLeavesTheHostDeployedAndAnotherMendsIt(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	ironic.Require(87, "servicing")
	h := newRunningHost(t, ironic)
	h.w.RequireVersion("1.14.0", "actions")
	failure := fails(t, h.w, operate(h.w, "service", h.name, `steps = [{ interface = "vendor", step = "no_such_step" }]`)...)
	mentions(t, failure, h.name+` is "service failed"`, "does not support this service step", "still deployed")
	mentions(t, h.w.Run("plan"), "No changes", "Host "+h.name+` is "service failed"`)
	h.w.Run(operate(h.w, "service", h.name, `steps = [{ interface = "power", step = "reboot" }]`)...)
	holds(t, ironic.Node(h.name), fields{"provision_state": "active", "maintenance": "false"})
	h.receivedSince("service", "service")
}

func TestFastTrackIsOnForTheTimeOfAServicing(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	ironic.Require(87, "servicing")
	h := newRunningHost(t, ironic)
	h.w.RequireVersion("1.14.0", "actions")
	fastTrack := func() string {
		info := ironic.Node(h.name).Object("driver_info")
		return info.Text("fast_track") + "," + info.Text("fast_track_before_servicing")
	}
	refuseOnce := func() {
		ironic.Inject(testbed.Fault{Method: http.MethodPut, PathSuffix: "/states/provision", Status: http.StatusBadRequest, Message: "Not now.", Times: 1})
		mentions(t, fails(t, h.w, operate(h.w, "service", h.name, logStep)...), "Not now")
	}

	refuseOnce()
	equal(t, "when the verb arrives", fastTrack(), "true,unset")
	h.w.Run(operate(h.w, "rescue", h.name, `password = "x"`)...)
	equal(t, "after other work", fastTrack(), ",")
	h.w.Run(operate(h.w, "unrescue", h.name)...)

	h.node = providerBlock(ironic) + nodeBlock(h.name, fakeHardware, "available = true", `driver_info = { fast_track = "false" }`)
	reportedApply(h.w, h.config())
	refuseOnce()
	equal(t, "over the user's own value", fastTrack(), "true,false")
	h.w.Run(operate(h.w, "service", h.name, logStep)...)
	equal(t, "after the servicing", fastTrack(), "false,")
	plansNothing(t, h.w)
}

func TestRescueByVirtualMediaNamesTheInterfaceThatCan(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.RequireVersion("1.14.0", "actions")
	h.ironic.Inject(testbed.Fault{
		Method: http.MethodPut, PathSuffix: "/states/provision", Status: http.StatusInternalServerError,
		Message: "Failed to rescue instance for node: Validation failed: Driver redfish does not support validate_rescue (disabled or not implemented).",
	})
	mentions(t, fails(t, h.w, operate(h.w, "rescue", h.name, `password = "x"`)...), `"ipxe" can`)
}

func TestActionResumesItsOwnWorkAndReportsOtherWork(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a cleaning that hangs", fakeironic.Options{})
	w, name := powerActionWorkspace(t, ironic), ironic.Name("host")
	uuid := ironic.Enrol(name)
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepClean, Stall: true})
	mentions(t, fails(t, w, operate(w, "clean", name, resetBIOS, "timeout = 3")...), "Timed out", "in step bios.factory_reset")
	mentions(t, fails(t, w, operate(w, "clean", name, logStep)...), "busy with other work on it, in step bios.factory_reset")
	mentions(t, fails(t, w, operate(w, "inspect", name)...), "busy with other work")

	ironic.Inject(testbed.Fault{Before: ironic.Fake.ClearFaults, When: func(r testbed.Request) bool { return strings.HasSuffix(r.Path, uuid) || r.Query.Has("fields") }})
	mentions(t, w.Run(operate(w, "clean", name, resetBIOS)...), "nothing is sent again", `is now "manageable"`)
	receivedVerbs(t, ironic, uuid, "manage", "clean")
}

func TestRescueTakesItsTurnInTheGroup(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2)
	g.w.RequireVersion("1.14.0", "actions")
	g.configure("one", g.ready("5s"))
	apply(g.w)
	g.w.Run(operate(g.w, "rescue", g.names[0], `password = "x"`)...)
	mentions(t, fails(t, g.w, operate(g.w, "rescue", g.names[1], `password = "x"`)...), g.names[1]+" was left as it is", g.names[0]+` is "rescue"`)
	g.w.Run(operate(g.w, "unrescue", g.names[0])...)
	g.received("rescue unrescue", "")
}

func TestBadActionsAndHardwareAreErrorsOnTheirAttribute(t *testing.T) {
	t.Parallel()
	w := powerActionWorkspace(t, testbed.New(t))
	action := func(verb, name string, arguments ...string) string {
		return block(`action "ironic_`+verb+`" "`+name+`"`, block("config", append(arguments, `node_uuid = "host"`)...))
	}
	w.Write("bad.tf", action("clean", "a", `steps = [{ interface = "disk", step = "erase" }]`)+action("clean", "b")+
		action("service", "c", `steps = jsonencode([{ interface = "power", step = "reboot" }])`)+action("service", "d", `runbook = "firmware"`)+
		action("rescue", "e", `password = " "`)+
		nodeBlock("host", fakeHardware, `firmware = [{ component = "uefi", url = "http://a/b" }, { component = "bmc", url = "bmc.bin?token=hunter2" }]`, `retired_reason = "old"`)+
		block(`resource "ironic_deploy_template" "f"`, `name = "CUSTOM_A"`, `steps = [{ interface = "raid", step = "apply_configuration" }]`))
	got := map[string]string{}
	for _, found := range w.PlanErrors() {
		argument, _, _ := strings.Cut(strings.TrimSpace(found.Snippet.Code), " ")
		got[argument] += found.Detail
	}
	mentions(t, got["steps"], `"disk" is not one of`, "with no jsonencode", "[0].priority")
	mentions(t, got["runbook"], "begin it with CUSTOM_")
	mentions(t, got["password"], "must not be empty")
	mentions(t, got["firmware"], `"uefi" is not bios, bmc or nic:ID`, "http, https, swift or file URL")
	mentions(t, got["retired_reason"], "needs retired = true")
	mentions(t, fmt.Sprint(got), "either steps or runbook")
	omits(t, "an error", fmt.Sprint(got), "hunter2")
}
