package acceptance_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestFaultConductorWithoutCapacityIsWaitedFor(t *testing.T) {
	t.Parallel()
	const noWorker, atLimit = "free conductor workers", "concurrent action limit"
	var ironic *testbed.Ironic
	if realironic.Wanted() {
		// A power sync that waits for workers of its own would block so small a pool for good.
		ironic = testbed.NewReal(t, "[conductor]\nworkers_pool_size = 3\nsync_power_state_workers = 1\nmax_concurrent_deploy = 1\n[fake]\ninspect_delay = 4\ndeploy_delay = 1\n")
	} else {
		// The fake has no workers to run out of, so the proxy gives the real Ironic's answers.
		ironic = testbed.New(t)
		for verb, message := range map[string]string{"inspect": "Lack of " + noWorker, "active": "The " + atLimit + " has been reached"} {
			busy := onVerb(verb)
			busy.Status, busy.Message, busy.Times = http.StatusServiceUnavailable, message, 6
			ironic.Inject(busy)
		}
	}
	pool, hosts := deployedPool(t, ironic.Name("host"), 8, "inspect = true")
	w := workspace(t, providerBlock(ironic)+pool)

	apply(w)
	converged(t, ironic, w, []string{"manage", "inspect", "provide", "active"}, hosts...)
	for _, refusal := range []string{noWorker, atLimit} {
		if !slices.ContainsFunc(ironic.Writes(), func(r testbed.Request) bool { return r.Status >= 500 && strings.Contains(r.Reply, refusal) }) {
			t.Errorf("no request was refused with %q", refusal)
		}
	}
}

func TestFaultRestartFailsTheDeployAndTheNextApplyFinishes(t *testing.T) {
	t.Parallel()
	const reason = "conductor"
	var ironic *testbed.Ironic
	if realironic.Wanted() {
		ironic = testbed.NewReal(t, "[fake]\ndeploy_delay = 2\n")
	} else {
		// The fake has no process to restart. It is told what a restart does to a step.
		ironic = testbed.New(t)
		ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepDeploy, Times: 1, Message: "The " + reason + " was restarted"})
	}
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name)+deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))
	running := startApply(t, w)
	if ironic.Fake == nil {
		running.waitsUntil("the deploy runs", func() bool { return slices.Contains(ironic.Verbs(name), "active") })
		ironic.Restart()
	}

	mentions(t, running.fails(), name, `"deploy failed"`, reason, "apply again")
	apply(w)
	converged(t, ironic, w, []string{"manage", "provide", "active", "deleted", "active"}, name)
}

func (a *runningApply) fails() string {
	a.t.Helper()
	if <-a.ended; a.err == nil {
		a.t.Fatalf("apply succeeded:\n%s", a.output)
	}
	_, errors, _ := strings.Cut(a.output, "Error: ")
	return errors
}

func TestFaultRetriesRepeatAFailedDeploy(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a deploy that fails four times", fakeironic.Options{})
	name := ironic.Name("host")
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepDeploy, Times: 4, Message: "The download broke off"})
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name)+deploymentBlock(ownImage(emptyCache(t), "os.qcow2"), "retries = 2"))

	mentions(t, applyFails(t, w), name, `"deploy failed"`, "The download broke off")
	verbs := []string{"manage", "provide", "active", "active", "active"}
	receivedVerbs(t, ironic, name, verbs...)
	apply(w)
	converged(t, ironic, w, append(verbs, "deleted", "active", "active"), name)
}

func TestFaultMaintenanceAndTimeoutExplainThemselves(t *testing.T) {
	t.Parallel()
	ironic := testbed.NewSlow(t)
	name := ironic.Name("host")
	node, image := providerBlock(ironic)+availableNodeBlock(name), ownImage(emptyCache(t), "os.qcow2")
	w := workspace(t, node)
	apply(w)

	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/maintenance", testbed.Object{"reason": "new fan"})
	writes := len(ironic.Writes())
	w.Write("main.tf", node+deploymentBlock(image))
	mentions(t, applyFails(t, w), name, "in maintenance (new fan)")
	equal(t, "writes to a node in maintenance", len(ironic.Writes()), writes)
	ironic.Call(http.MethodDelete, "/v1/nodes/"+name+"/maintenance", nil)

	if ironic.Fake != nil {
		ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepDeploy, Stall: true})
	}
	w.Write("main.tf", node+deploymentBlock(image, block("timeouts", `create = "5s"`)))
	failure := applyFails(t, w)
	mentions(t, failure, "Node "+name+` is "`, "Timed out", "the next apply resumes it")
	if ironic.Fake != nil {
		// A real Ironic under load may still be preparing, which is no step.
		mentions(t, failure, `"wait call-back", in step deploy.deploy`)
		ironic.Fake.ClearFaults()
	}

	w.Write("main.tf", node+deploymentBlock(image))
	apply(w)
	converged(t, ironic, w, plainVerbs, name)
}

func TestFaultHoldIsReportedAndResumed(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "Ironic 21 has no hold steps", fakeironic.Options{})
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name)+deploymentBlock(ownImage(emptyCache(t), "os.qcow2"),
		`deploy_steps = jsonencode([{ interface = "deploy", step = "hold", args = {}, priority = 50 }])`))

	mentions(t, applyFails(t, w), name, `"deploy hold"`, "unhold")
	ironic.Provision(name, "unhold")
	apply(w)
	converged(t, ironic, w, plainVerbs, name)
}

func TestFaultCleaningThatFallsSilentIsAbortedByADestroy(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs an agent that never calls back", fakeironic.Options{})
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "manage = true", block("timeouts", `delete = "6s"`)))
	apply(w)
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepClean, Stall: true})
	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/states/provision", testbed.Object{"target": "provide"})

	w.Run("destroy", "-auto-approve")
	receivedVerbs(t, ironic, name, "manage", "abort", "manage")
	nodesAreGone(t, ironic, name)
}
