package acceptance_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// hooked is a rollout whose hooks write a line each to the file "hooks". One fails while the file "fail-before" or "fail-after" exists.
func (g *group) hooked() string {
	hook := func(name string) string {
		return fmt.Sprintf(`%s = ["sh", "-c", "test ! -e fail-$0 && test -n \"$IRONIC_NODE_UUID\" && echo $IRONIC_NODE_NAME $0 $IRONIC_TURN_REASON >>hooks", %[1]q]`, name)
	}
	return g.rollout(1, hook("before"), hook("after"))
}

func newHookedGroup(t *testing.T, ironic *testbed.Ironic, hosts int) *group {
	t.Helper()
	g := newGroup(t, ironic, hosts)
	g.configure("one", g.hooked())
	apply(g.w)
	g.w.Write("hooks", "")
	return g
}

// ranHooks checks the hooks since it was last called. Each of turns is one host's, such as "before rebuild, after rebuild", in any order of the hosts.
func (g *group) ranHooks(turns ...string) {
	g.t.Helper()
	var got []string
	last := ""
	for line := range strings.Lines(g.w.Read("hooks")) {
		if host, hook, _ := strings.Cut(strings.TrimSpace(line), " "); host == last {
			got[len(got)-1] += ", " + hook
		} else {
			got, last = append(got, hook), host
		}
	}
	equal(g.t, "hooks", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(turns)))
	g.w.Write("hooks", "")
}

func (g *group) mendHook(name string) {
	g.t.Helper()
	if err := os.Remove(filepath.Join(g.w.Dir, "fail-"+name)); err != nil {
		g.t.Fatal(err)
	}
}

// drop takes deployments out of the configuration, and leaves their nodes.
func (g *group) drop(hosts ...int) {
	for _, i := range hosts {
		declaration := regexp.MustCompile(fmt.Sprintf(`(?s)resource "ironic_deployment" "m%d" \{.*?\n\}\n`, i))
		g.w.Write("main.tf", declaration.ReplaceAllString(g.w.Read("main.tf"), ""))
	}
}

func turnFor(reason string) string { return "before " + reason + ", after " + reason }

func TestTurnRunsItsHooksWithTheReason(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 2)
	g.configure("two", g.hooked())
	apply(g.w)
	g.ranHooks(turnFor("rebuild"), turnFor("rebuild"))

	g.w.Run("apply", "-auto-approve", "-replace=ironic_deployment.m0")
	g.ranHooks(turnFor("reimage"))

	g.names = append(g.names, g.ironic.Name("newcomer"))
	g.configure("two", g.hooked())
	apply(g.w)
	g.ranHooks("after deploy")
	plansNothing(t, g.w)
}

func TestTurnWhoseAfterFailedIsFinishedByTheNextApply(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 2)
	g.w.Write("fail-after", "")
	g.configure("two", g.hooked())
	mentions(t, applyFails(t, g.w), "rollout.after failed", "does not repeat the work")
	g.received(rebuiltOnce, "")

	g.mendHook("after")
	apply(g.w)
	g.ranHooks(turnFor("rebuild"), turnFor("rebuild"))
	g.received(rebuiltOnce, rebuiltOnce)
	plansNothing(t, g.w)
}

func TestFirstDeployWhoseAfterFailedTakesCorrectedContent(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1)
	g.w.Run("destroy", "-auto-approve")
	g.w.Write("fail-after", "")
	g.configure("mistaken", g.hooked())
	mentions(t, applyFails(t, g.w), "rollout.after failed")

	g.mendHook("after")
	g.configure("corrected", g.hooked())
	mentions(t, g.w.Run("plan"), wipeWarning(g.names[0], "reimaged"))
	apply(g.w)
	g.ranHooks(turnFor("reimage"))
	plansNothing(t, g.w)
}

func TestTurnWhoseBeforeFailedRunsAfterOnceTheEditIsUndone(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 1)
	g.w.Write("fail-before", "")
	g.configure("two", g.hooked())
	mentions(t, applyFails(t, g.w), "was left running")

	g.configure("one", g.hooked())
	mentions(t, apply(g.w), "has not finished its last turn")
	g.ranHooks("after rebuild")
	g.received("")
	plansNothing(t, g.w)
}

func TestTurnThatIsKilledInItsBeforeRunsAfterOnceTheEditIsUndone(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 1)
	// The hook's parent is the provider.
	g.configure("two", g.rollout(1, `before = ["sh", "-c", "kill -9 $PPID"]`))
	fails(t, g.w, "apply", "-auto-approve")

	g.configure("one", g.hooked())
	apply(g.w)
	g.ranHooks("after rebuild")
	g.received("")
	holds(t, g.ironic.Node(g.names[0]), fields{"extra.terraform_provider_ironic_rollout.announcement": ""})
}

func TestTurnDoesNotCutThePowerOfAFirstBootOrWakeAHostThatIsMeantToBeOff(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1, noRollout)
	configure := func(image, power string) {
		g.configure(image, noRollout)
		g.edit("available = true", "available = true\n"+text("target_power_state", power))
	}
	configure("two", "rebooting")
	apply(g.w)
	equal(t, "reboots after the rebuild", len(g.ironic.RequestsTo(http.MethodPut, "/states/power")), 0)
	plansNothing(t, g.w)

	g.ironic.Inject(testbed.Fault{PathSuffix: "/states/power", Before: func() {
		g.with(func() { equal(t, "hosts that were not ready at the power off", len(g.down), 0) })
	}})
	configure("three", "power off")
	apply(g.w)
	holds(t, g.ironic.Node(g.names[0]), fields{"power_state": "power off"})

	configure("four", "power off")
	mentions(t, fails(t, g.w, "plan"), "is meant to be off", `target_power_state = "power on"`)
	g.received("rebuild rebuild")
}

func TestTurnRepairsAHostThatIsDownAlthoughItsDrainFails(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 2)
	g.w.Write("fail-before", "")
	g.setBroken(true, g.names[1])
	g.ironic.Inject(testbed.Fault{Method: http.MethodPut, PathSuffix: "/states/provision", After: func() { g.setBroken(false, g.names[1]) }})
	g.configure("two", g.hooked())
	mentions(t, applyFails(t, g.w), g.names[0]+" was left running")
	equal(t, "the repaired host's verbs", g.ironic.Verbs(g.names[1])[3:], []string{rebuiltOnce})
	g.received(rebuiltOnce, "")
}

func TestTurnOfTheDeploymentCarriesTheWorkOfItsNode(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 2)
	powerRequests := func() int { return len(g.ironic.RequestsTo(http.MethodPut, "/states/power")) }
	g.w.Write("main.tf", strings.ReplaceAll(g.w.Read("main.tf"), "available = true", "available = true\n"+`target_power_state = "rebooting"`))

	// Without the deployment, the hooks cannot be had.
	mentions(t, fails(t, g.w, "apply", "-auto-approve", "-target=ironic_node.m0"), "skip_hooks = true")
	// The nodes are updated, and their reboots stay owed.
	g.w.Write("fail-before", "")
	mentions(t, applyFails(t, g.w), "rollout.before failed")
	equal(t, "power requests", powerRequests(), 0)

	g.mendHook("before")
	mentions(t, apply(g.w), `downtime = "reboot"`)
	g.ranHooks(turnFor("reboot"), turnFor("reboot"))
	equal(t, "power requests", powerRequests(), 2)
	plansNothing(t, g.w)

	g.w.Write("main.tf", strings.ReplaceAll(g.w.Read("main.tf"), "rebooting", "power off"))
	mentions(t, fails(t, g.w, "plan"), "only 1 may be down")
}

func TestTurnOfAServicingAndARebuildIsOne(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.FakeOnly(t, noServiceSteps, fakeironic.Options{}), 2)
	setBIOS := func(value string) {
		settings := fmt.Sprintf("available = true\nbios_interface = \"redfish\"\nservice_when_deployed = true\nbios_settings = jsonencode([{ name = \"Turbo\", value = %q }])", value)
		g.w.Write("main.tf", strings.ReplaceAll(g.w.Read("main.tf"), "available = true", settings))
	}
	setBIOS("on")
	apply(g.w)
	g.ranHooks(turnFor("service"), turnFor("service"))

	g.configure("two", g.hooked())
	setBIOS("off")
	apply(g.w)
	g.ranHooks(turnFor("rebuild"), turnFor("rebuild"))
	g.received("service service rebuild", "service service rebuild")
	g.hadAtMostDown(1)
	plansNothing(t, g.w)
}

func TestTurnCoversTheLossOfAVIF(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.FakeOnly(t, "VIFs need Neutron", fakeironic.Options{}), 1)
	vifs := func(ids string) {
		g.configure("one", g.hooked(), "vifs = ["+ids+"]")
		g.edit("available = true", "available = true\n"+text("network_interface", "flat")+"\n"+fmt.Sprintf("ports = [{ address = %q }]", g.ironic.MAC(1)))
	}
	vifs(`"11111111-2222-4333-8444-555555555555"`)
	apply(g.w)
	g.ranHooks()
	vifs("")
	mentions(t, apply(g.w), `downtime = "service"`, "loses a network")
	g.ranHooks(turnFor("service"))
	plansNothing(t, g.w)
}

func TestActionRefusesToGoWithoutTheHooks(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 1)
	g.w.RequireVersion("1.14", "actions")
	reboot := func(more string) []string {
		g.w.Write("action.tf", block(`action "ironic_power" "reboot"`, block("config", text("node_uuid", g.names[0]), text("target", "rebooting"), more)))
		return []string{"apply", "-auto-approve", "-invoke=action.ironic_power.reboot"}
	}
	mentions(t, fails(t, g.w, reboot("")...), g.names[0], "skip_hooks = true")
	equal(t, "power requests", len(g.ironic.RequestsTo(http.MethodPut, "/states/power")), 0)
	g.w.Run(reboot("skip_hooks = true")...)
	equal(t, "power requests", len(g.ironic.RequestsTo(http.MethodPut, "/states/power")), 1)
	g.ranHooks()
	plansNothing(t, g.w)
}

func TestActionDoesNotEraseAProtectedHost(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1, noRollout, "protected = true")
	g.w.RequireVersion("1.14", "actions")
	g.w.Write("action.tf", block(`action "ironic_service" "erase"`,
		block("config", text("node_uuid", g.names[0]), `steps = [{ interface = "deploy", step = "erase_devices_metadata" }]`)))
	mentions(t, fails(t, g.w, "plan", "-invoke=action.ironic_service.erase"), "is protected", "deploy.erase_devices_metadata")
	g.configure("one", noRollout)
	apply(g.w)
}

func TestTurnChecksAMemberOutsideThePlanWithTheSameCommand(t *testing.T) {
	t.Parallel()
	const check = `ready = { command = ["sh", "-c", "test ! -e sick-$IRONIC_NODE_NAME", "secret-argument"], timeout = "5s" }`
	g := newGroup(t, testbed.New(t), 2, check)
	omits(t, "the node", g.ironic.Node(g.names[1]).Text(), "secret-argument", "sick-")
	g.w.Write("sick-"+g.names[1], "")
	g.configure("two", check)
	mentions(t, fails(t, g.w, "apply", "-auto-approve", "-target=ironic_deployment.m0"), g.names[1]+" fails its check")

	g.configure("two", `ready = { command = ["true"], timeout = "5s" }`)
	mentions(t, fails(t, g.w, "apply", "-auto-approve", "-target=ironic_deployment.m0"), g.names[1]+" cannot be checked", "the same ready.command")
	g.received("", "")
}

func TestTurnsRefuseACheckThatIsNotTheHostsOwn(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2)
	shared := fmt.Sprintf("ready = { url = %q }", g.health.URL+"/vip?access_key=hunter2")
	g.configure("one", shared)
	apply(g.w)
	omits(t, "the node", g.ironic.Node(g.names[0]).Text(), "hunter2")
	g.configure("two", shared)
	errors := applyFails(t, g.w)
	mentions(t, errors, "not the hosts' own", g.names[0], g.names[1])
	omits(t, "the error", errors, "hunter2")
	g.received("", "")
}

func TestRemovedMembersTakeTurnsWhileOthersStay(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 3)
	g.configure("one", g.hooked(), g.ready("5s"))
	apply(g.w)
	g.drop(0, 1)

	g.setBroken(true, g.names[2])
	mentions(t, applyFails(t, g.w), g.names[2]+" fails its check")
	g.received("", "", "")
	holds(t, g.ironic.Node(g.names[0]), fields{"extra.terraform_provider_ironic_rollout.group": g.ironic.Name("group")})

	g.setBroken(false, g.names[2])
	g.w.Write("fail-after", "")
	mentions(t, applyFails(t, g.w), "rollout.after failed")
	g.mendHook("after")
	apply(g.w)
	g.ranHooks(turnFor("remove"), turnFor("remove"))
	g.received("deleted", "deleted", "")
	holds(t, g.ironic.Node(g.names[0]), fields{"extra.terraform_provider_ironic_rollout": ""})
	plansNothing(t, g.w)
}

func TestRemovedWholeGroupTakesNoTurn(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"destroy"}, {"apply"}} {
		t.Run(command[0], func(t *testing.T) {
			t.Parallel()
			g := newHookedGroup(t, testbed.New(t), 3)
			g.setBroken(true, g.names...)
			g.w.Write("fail-before", "")
			if command[0] == "apply" {
				g.drop(0, 1, 2)
			}
			g.w.Run(append(command, "-auto-approve", "-parallelism=1")...)
			g.ranHooks()
			g.received("deleted", "deleted", "deleted")
		})
	}
}

func TestRemovedMemberOfATargetedDestroyTakesATurn(t *testing.T) {
	t.Parallel()
	g := newHookedGroup(t, testbed.New(t), 2)
	g.w.Run("destroy", "-auto-approve", "-target=ironic_deployment.m0")
	g.ranHooks(turnFor("remove"))
}

func TestRemovedBlockBesideANewDeploymentIsNoTaint(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1, noRollout, "protected = true")
	g.names = append(g.names, g.ironic.Name("newcomer"))
	g.configure("one", noRollout)
	g.drop(0)
	g.w.Write("removed.tf", block("removed", "from = ironic_deployment.m0", "lifecycle { destroy = false }"))
	omits(t, "the apply", apply(g.w), "Host "+g.names[0])
	g.received("", "")
	g.ironic.Set(g.names[0], "/protected", false)
}
