package acceptance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// These tests give their hosts ready and nothing else, as the shortest configuration does.

const (
	noRollout   = "rollout = null"
	rebuiltOnce = "rebuild"
)

// edit rewrites the first occurrence of some text in the configuration.
func (g *group) edit(before, after string) {
	g.t.Helper()
	config := g.w.Read("main.tf")
	if !strings.Contains(config, before) {
		g.t.Fatalf("%q is not in:\n%s", before, config)
	}
	g.w.Write("main.tf", strings.Replace(config, before, after, 1))
}

func TestTurnsAreTheDefault(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 3, noRollout)
	g.configure("two", noRollout)
	mentions(t, apply(g.w), "0 to add, 3 to change, 0 to destroy", `"rebuild"`)
	g.received(rebuiltOnce, rebuiltOnce, rebuiltOnce)

	for i := range g.names {
		g.w.Run("taint", fmt.Sprint("ironic_deployment.m", i))
	}
	mentions(t, apply(g.w), "3 to add, 0 to change, 3 to destroy")
	both := rebuiltOnce + " " + reimagedOnce
	g.received(both, both, both)
	g.hadAtMostDown(1)
	plansNothing(t, g.w)
}

func TestTurnsWithNoCheckAreRefusedWithBothCures(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2, noRollout, "ready = null")
	g.configure("two", noRollout, "ready = null")
	mentions(t, fails(t, g.w, "plan"), g.names[0], g.names[1], `ready = { tcp = "HOST:22" }`, `rollout = { max_unavailable = "100%" }`)
	g.received("", "")

	g.configure("two", `rollout = { max_unavailable = "100%" }`, "ready = null")
	apply(g.w)
	g.received(rebuiltOnce, rebuiltOnce)
}

func TestTurnThatCouldBeSeenToFailIsNotPlanned(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2, noRollout)

	maintenance := "/v1/nodes/" + g.names[1] + "/maintenance"
	g.ironic.Call(http.MethodPut, maintenance, testbed.Object{"reason": "a new fan"})
	g.configure("two", noRollout)
	mentions(t, fails(t, g.w, "plan"), g.names[1], "a new fan")
	g.ironic.Call(http.MethodDelete, maintenance, nil)

	closed := "http://" + testbed.ClosedAddress(t)
	g.edit(g.images.URL, closed)
	mentions(t, fails(t, g.w, "plan"), closed, "wait_for_images")

	g.configure("two", noRollout)
	g.ironic.Set(g.names[0], "/instance_info/capabilities", testbed.Object{"secure_boot": "true"})
	mentions(t, fails(t, g.w, "plan"), g.names[0], "secure boot", `on_change = "reimage"`)

	g.configure("one", noRollout)
	plansNothing(t, g.w)
	g.received("", "")
}

func TestTurnOfAMisspeltChecksumIsNotPlanned(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.FakeOnly(t, "the deploy interface \"direct\" needs a host that boots", fakeironic.Options{}), 1, noRollout)
	g.ironic.Call(http.MethodPut, "/v1/nodes/"+g.names[0]+"/maintenance", testbed.Object{})
	g.ironic.Set(g.names[0], "/deploy_interface", "direct")
	g.ironic.Call(http.MethodDelete, "/v1/nodes/"+g.names[0]+"/maintenance", nil)
	g.configure("two", noRollout)
	g.edit("image_checksum", "image_cheksum")
	mentions(t, fails(t, g.w, "plan"), "needs image_checksum", "image_cheksum")
	g.received("")
}

func TestTurnOfASavedPlanLooksAgain(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2, noRollout)
	g.configure("two", noRollout)
	g.w.Run("plan", "-out=saved")
	g.images.Remove("/two")
	mentions(t, fails(t, g.w, "apply", "saved"), "It keeps running", "404")
	g.received("", "")
	g.configure("one", noRollout)
	plansNothing(t, g.w)
}

func TestTurnOfAReplacementThatFailsLeavesTheHostsRunning(t *testing.T) {
	t.Parallel()
	replace := text("on_change", "replace")
	g := newGroup(t, testbed.New(t), 2, noRollout, replace)
	g.configure("two", noRollout, replace)
	g.w.Run("plan", "-out=saved")
	g.images.Remove("/two")
	mentions(t, fails(t, g.w, "apply", "saved"), "Destruction complete", "was left as it is")

	// The next plan resumes, and undoing the edit takes the hosts back as they run.
	g.configure("two", noRollout, replace)
	mentions(t, g.w.Run("plan"), `disk_action = "reimage"`)
	g.configure("one", noRollout, replace)
	mentions(t, apply(g.w), "is taken back as it runs")
	g.received("", "")
	plansNothing(t, g.w)
}

func TestTurnsOfTriggeredReplacementsConverge(t *testing.T) {
	t.Parallel()
	for name, lifecycle := range map[string]string{"destroy first": "", "create first": "create_before_destroy = true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, testbed.New(t), 2)
			g.configure("one", "lifecycle { replace_triggered_by = [terraform_data.trigger] }")
			others := func(trigger string) {
				g.w.Write("others.tf", block(`resource "terraform_data" "trigger"`, text("input", trigger))+
					block(`resource "terraform_data" "dependent"`, "input = [ironic_deployment.m0.id, ironic_deployment.m1.id]", block("lifecycle", lifecycle)))
			}
			others("one")
			g.w.Run("apply", "-auto-approve", "-target=terraform_data.trigger")
			apply(g.w)
			others("two")
			mentions(t, apply(g.w), "2 to add")
			g.received(reimagedOnce, reimagedOnce)
			g.hadAtMostDown(1)
			plansNothing(t, g.w)
		})
	}
}

func TestTurnIsStillOwedOnceIgnoreIsRemoved(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1, noRollout)
	g.configure("two", noRollout, text("on_change", "ignore"))
	apply(g.w)
	mentions(t, g.w.Run("plan"), "No changes", "is not reimaged")
	g.received("")

	g.configure("two", noRollout)
	apply(g.w)
	g.received(rebuiltOnce)
	plansNothing(t, g.w)
}

func TestTurnFollowsAnOnChangeThatIsUnknownUntilApply(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1, noRollout)
	g.configure("two", noRollout, "on_change = terraform_data.how.output")
	g.w.Write("how.tf", block(`resource "terraform_data" "how"`, text("input", "ignore")))
	mentions(t, apply(g.w), "0 to destroy")
	g.received("")
}

func TestTurnGoesFirstToTheHostThatAnEarlierRunLeftDown(t *testing.T) {
	t.Parallel()
	reimage := text("on_change", "reimage")
	for name, rollout := range map[string][]string{"a named group": nil, "no rollout": {noRollout}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, testbed.New(t), 2, rollout...)
			g.ironic.Inject(testbed.Fault{When: func(r testbed.Request) bool { return r.Verb() == "active" }, Status: http.StatusBadRequest, Message: "no such image"})
			g.configure("two", append(rollout, reimage, g.ready("5s"))...)
			for range 3 {
				mentions(t, fails(t, g.w, "apply", "-auto-approve", "-parallelism=1"), "no such image")
			}
			g.received("deleted", "")

			g.ironic.ClearFaults()
			g.configure("two", append(rollout, reimage)...)
			apply(g.w)
			g.received(reimagedOnce, reimagedOnce)
			g.hadAtMostDown(1)
		})
	}
}

func TestTurnUsesTheBMCPasswordOfTheSameEdit(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1, noRollout)
	g.configure("two", noRollout, text("on_change", "replace"))
	g.edit("available = true", "available = true\n"+`driver_info = { ipmi_password = "the-new-one" }`)
	before := len(g.ironic.Writes())
	apply(g.w)
	for _, request := range g.ironic.Writes()[before:] {
		if request.Verb() != "" {
			t.Fatalf("%q was sent before the new password", request.Verb())
		}
		if strings.Contains(request.Body, "the-new-one") {
			break
		}
	}
	g.received(reimagedOnce)
}

func TestTurnsCannotCoverSeveralReplacedNodes(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2, noRollout)
	mentions(t, fails(t, g.w, "plan", "-replace=ironic_node.m0", "-replace=ironic_node.m1"), "only 1 may be down", g.names[0], g.names[1])
	g.w.Run("apply", "-auto-approve", "-replace=ironic_node.m0")
	equal(t, "the other host's verbs", g.ironic.Verbs(g.names[1])[3:], nil)
	plansNothing(t, g.w)
}
