package acceptance_test

import (
	"net/http"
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
