package acceptance_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const reimagedOnce = "deleted active"

func TestTurnsKeepTheBudgetAtAnyParallelism(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		onChange, verbs             string
		budget, parallelism, atOnce int
	}{
		{"reimage", reimagedOnce, 2, 3, 2},
		{"rebuild", "rebuild", 1, 10, 1},
		{"reimage", reimagedOnce, 2, 1, 1},
	} {
		t.Run(fmt.Sprintf("%s %d at %d", row.onChange, row.budget, row.parallelism), func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, testbed.New(t), 4)
			g.configure("one", g.rollout(row.budget), text("on_change", row.onChange))
			apply(g.w)
			g.configure("two", g.rollout(row.budget), text("on_change", row.onChange))
			// No host comes back until as many are down as may be, so that the count does not depend on speed.
			g.setBroken(true, "two")
			g.ironic.Inject(testbed.Fault{When: func(testbed.Request) bool {
				g.with(func() { g.broken["two"] = g.mostDown < row.atOnce })
				return false
			}})
			g.w.Env = []string{"TF_LOG_PROVIDER=info"}
			out := g.w.Run("apply", "-auto-approve", fmt.Sprint("-parallelism=", row.parallelism))

			mentions(t, out, "0 to add, 4 to change, 0 to destroy", "waiting for "+g.names[0]+" to be ready", "it is the turn of "+g.names[3])
			g.hadAtMostDown(row.atOnce)
			g.received(slices.Repeat([]string{row.verbs}, 4)...)
			g.w.Env = nil
			plansNothing(t, g.w)
		})
	}
}

func TestRolloutOfABadImageCostsOneHostAndGoingBackRepairsIt(t *testing.T) {
	t.Parallel()
	for onChange, once := range map[string]string{"rebuild": rebuiltOnce, "reimage": reimagedOnce} {
		t.Run(onChange, func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, testbed.New(t), 3)
			g.setBroken(true, "bad")
			g.configure("bad", g.ready("3s"), text("on_change", onChange))

			errors := applyFails(t, g.w)
			mentions(t, errors, "was not ready within 3s", "503 Service Unavailable: no leader")
			equal(t, "hosts that say that they were left", strings.Count(errors, "stopped at host"), 2)
			omits(t, "the state", g.w.Read("terraform.tfstate"), "tainted")
			mentions(t, g.w.Run("plan"), "has not been seen ready")
			applyFails(t, g.w)
			g.received(once, "", "")

			g.configure("one", text("on_change", onChange))
			apply(g.w)
			g.received(once+" "+once, "", "")
			g.hadAtMostDown(1)
			plansNothing(t, g.w)
		})
	}
}

func TestRolloutCountsAMemberThatIsDownOutsideThePlan(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 3)
	g.setBroken(true, g.names[2])
	g.configure("two", g.ready("3s"))

	out := fails(t, g.w, "apply", "-auto-approve", "-target=ironic_deployment.m0")
	mentions(t, out, g.names[0]+" was left as it is", "1 of 3 may be down", g.names[2]+" fails its check", "no leader")
	g.received("", "", "")

	// Within the plan, it goes first.
	g.configure("two")
	g.ironic.Inject(testbed.Fault{Method: http.MethodPut, PathSuffix: "/states/provision", Times: 1, After: func() { g.setBroken(false, g.names[2]) }})
	before := len(g.ironic.RequestsTo(http.MethodPut, "/states/provision"))
	apply(g.w)
	mentions(t, g.ironic.RequestsTo(http.MethodPut, "/states/provision")[before].Path, g.ironic.Node(g.names[2]).Text("uuid"))
	g.hadAtMostDown(1)
}

func TestRolloutTouchesNothingWhenEveryCheckFails(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 3)
	closed := testbed.ClosedAddress(t)
	g.configure("two", `ready = { url = "http://`+closed+`/NAME", timeout = "3s" }`)
	mentions(t, applyFails(t, g.w), "the check itself may be what is broken", closed)
	g.received("", "", "")

	g.configure("two")
	apply(g.w)
	g.received(rebuiltOnce, rebuiltOnce, rebuiltOnce)
}

func TestRolloutOfAWrongDigestTouchesNoHost(t *testing.T) {
	t.Parallel()
	server, g := startCacheServer(t), newGroup(t, testbed.New(t), 3)
	g.images.Add("/two.raw", disk("two"))
	cache := func(digest string) string {
		return cacheBlock("os", g.images.URL+"/two.raw", `fill = "directory"`, text("directory", server.dir), text("sha256", digest),
			`bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = "+server.port)
	}
	g.configure("", "instance_info = ironic_image_cache.os.instance_info")

	g.w.Write("cache.tf", cache(cacheDigest("another")))
	mentions(t, applyFails(t, g.w), cacheDigest("two"))
	g.received("", "", "")

	g.w.Write("cache.tf", cache(cacheDigest("two")))
	apply(g.w)
	g.received(rebuiltOnce, rebuiltOnce, rebuiltOnce)
}

func TestTurnRunsBeforeAndItsFailureLeavesTheHostRunning(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2)

	g.configure("two", g.rollout(1, `before = ["kubectl drain NAME"]`))
	mentions(t, applyFails(t, g.w), "was left as it is", "with no shell")
	g.configure("two", g.rollout(1, `before = ["sh", "-c", "echo cannot evict; exit 1", "secret-argument"]`))
	errors := applyFails(t, g.w)
	mentions(t, errors, "rollout.before failed", "cannot evict")
	omits(t, "the error and the node", errors+g.ironic.Node(g.names[0]).Text(), "secret-argument")
	g.received("", "")

	g.configure("two", g.rollout(1, `before = ["touch", "drained NAME"]`), `ready = { command = ["ls"] }`)
	apply(g.w)
	drained, _ := filepath.Glob(filepath.Join(g.w.Dir, "drained *"))
	equal(t, "drained hosts", len(drained), 2)
	g.received(rebuiltOnce, rebuiltOnce)
}

func TestReplacementsOfMembersGoOneAtATime(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 3)
	g.w.Run("apply", "-auto-approve", "-replace=ironic_deployment.m0", "-replace=ironic_deployment.m1")
	g.received(reimagedOnce, reimagedOnce, "")
	g.hadAtMostDown(1)

	g.w.Run("destroy", "-auto-approve", "-target=ironic_deployment.m0", "-target=ironic_deployment.m1", "-target=ironic_deployment.m2")
	for _, name := range g.names {
		holds(t, g.ironic.Node(name), fields{"provision_state": "available", "extra.terraform_provider_ironic_rollout": ""})
	}
}

func TestRebootOfAMemberHonoursTheBudget(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 2)
	g.configure("one", g.ready("3s"))
	apply(g.w)
	g.w.Write("main.tf", strings.Replace(g.w.Read("main.tf"), "available = true", "available = true\n"+`target_power_state = "rebooting"`, 1))

	g.setBroken(true, g.names[1])
	mentions(t, applyFails(t, g.w), g.names[0]+" was left as it is", g.names[1]+" fails its check")
	equal(t, "power requests", len(g.ironic.RequestsTo(http.MethodPut, "/states/power")), 0)
	g.setBroken(false, g.names[1])
	apply(g.w)
	equal(t, "power requests", len(g.ironic.RequestsTo(http.MethodPut, "/states/power")), 1)
	plansNothing(t, g.w)
}

func TestMembersThatDisagreeFailThePlan(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 3, noRollout)
	g.configure("two")
	mentions(t, refusedPlan(t, g.w, strings.Replace(g.w.Read("main.tf"), "max_unavailable = 1", `max_unavailable = "50%"`, 1)), "disagree on max_unavailable", g.names[0])

	// Once they agree, they join the group in the same apply as they get the new image.
	g.configure("two")
	apply(g.w)
	g.received(rebuiltOnce, rebuiltOnce, rebuiltOnce)
	g.hadAtMostDown(1)
}

func TestMembershipThatIsLostIsPutBack(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.New(t), 1)
	g.ironic.Set(g.names[0], "/extra/terraform_provider_ironic_rollout", "damaged")
	equal(t, "planned changes", g.w.Changes(), map[string]string{"ironic_deployment.m0": "update"})
	apply(g.w)
	holds(t, g.ironic.Node(g.names[0]), fields{"extra.terraform_provider_ironic_rollout.url": g.health.URL + "/" + g.names[0]})
	g.received("")
	plansNothing(t, g.w)
}
