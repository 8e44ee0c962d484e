package acceptance_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestDestroyFinishesFromWaitingAndFailedStates(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs nodes that stay in a waiting or failed state", fakeironic.Options{})
	states := map[string]string{
		"a": "clean wait", "b": "wait call-back", "c": "inspect wait", "d": "deploy failed",
		"e": "clean failed", "f": "inspect failed", "g": "error", "h": "adopt failed",
	}
	config, image := providerBlock(ironic), ownImage(emptyCache(t), "os.qcow2")
	for name := range states {
		config += block(`resource "ironic_node" "`+name+`"`, text("name", name), fakeHardware, "available = true", block("timeouts", `delete = "1m"`)) +
			block(`resource "ironic_deployment" "`+name+`"`, "node_uuid = ironic_node."+name+".id", image, block("timeouts", `delete = "1m"`))
	}
	w := workspace(t, config)
	apply(w)
	for name, state := range states {
		if err := ironic.Fake.ForceState(name, state); err != nil {
			t.Fatal(err)
		}
	}

	w.Run("destroy", "-auto-approve")
	equal(t, "nodes in Ironic", ironic.Call(http.MethodGet, "/v1/nodes", nil).Objects("nodes"), nil)
}

func TestDestroyWaitsForAVerificationToEnd(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a verification that lasts", fakeironic.Options{})
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware))
	apply(w)
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepVerify, Stall: true})
	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/states/provision", testbed.Object{"target": "manage"})

	w.Write("main.tf", providerBlock(ironic))
	seen := len(ironic.Requests())
	destroy := startApply(t, w)
	destroy.waitsUntil("it has polled", func() bool { return len(ironic.Requests()) > seen+6 })
	ironic.Fake.ClearFaults()
	destroy.succeeds()
	nodesAreGone(t, ironic, name)
}

func TestDestroyOfAHostThatAnOperatorHoldsSaysWhy(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.Write("main.tf", providerBlock(h.ironic))

	h.ironic.Set(h.name, "/protected", true)
	mentions(t, applyFails(t, h.w), h.name, "protected")
	h.ironic.Set(h.name, "/protected", false)

	h.ironic.Call(http.MethodPut, "/v1/nodes/"+h.name+"/maintenance", testbed.Object{"reason": "new fan"})
	mentions(t, applyFails(t, h.w), h.name, "maintenance", "new fan")
	h.receivedSince()
}

func TestDestroyTriesAFailedCleaningAgain(t *testing.T) {
	t.Parallel()
	failedOnce := func(t *testing.T) *runningHost {
		t.Helper()
		h := newRunningHost(t, testbed.FakeOnly(t, "needs a cleaning that fails", fakeironic.Options{}))
		h.ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepClean, Message: "disk sdb is frozen", Times: 1})
		mentions(t, fails(t, h.w, "destroy", "-auto-approve"), h.name, "disk sdb is frozen")
		return h
	}
	t.Run("by default", func(t *testing.T) {
		t.Parallel()
		h := failedOnce(t)
		mentions(t, h.w.Run("destroy", "-auto-approve"), h.name+" has not been cleaned", wipeWarning(h.name, "cleaned"))
		h.receivedSince("deleted", "manage", "provide")
		nodesAreGone(t, h.ironic, h.name)
	})
	t.Run("unless it is told to forget the host", func(t *testing.T) {
		t.Parallel()
		h := failedOnce(t)
		h.node = providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware)
		reportedApply(h.w, h.config(`on_destroy = "forget"`))
		mentions(t, h.w.Run("destroy", "-auto-approve"), "Data may remain on its disks")
		omits(t, "the verbs", strings.Join(h.ironic.Verbs(h.name)[3:], " "), "provide")
		nodesAreGone(t, h.ironic, h.name)
	})
}

func TestDestroyWithoutAutomatedCleaningPromisesNoErasure(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "available = true", "automated_clean = false")+
		deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))
	w.RequireVersion("1.3.0", "checks of a destroy's plan")
	omits(t, "the first apply", apply(w), "will be cleaned", "Data on its disks")

	out := w.Run("destroy", "-auto-approve")
	mentions(t, out, wipeWarning(name, "undeployed"), "Its disks are not cleaned")
	omits(t, "the destroy", out, "will be lost")
}
