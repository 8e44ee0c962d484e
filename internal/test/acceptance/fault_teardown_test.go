package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// hostAfterUndeployRequest is what a destroy leaves when it is killed just after that request.
func hostAfterUndeployRequest(t *testing.T, fault fakeironic.StepFault) *runningHost {
	t.Helper()
	h := newRunningHost(t, testbed.FakeOnly(t, "needs a teardown that lasts, or fails", fakeironic.Options{}))
	fault.Step, fault.Times = fakeironic.StepUndeploy, 1
	h.ironic.Fake.FailStep(fault)
	h.ironic.Call(http.MethodPut, "/v1/nodes/"+h.name+"/states/provision", testbed.Object{"target": "deleted"})
	return h
}

func TestFaultTeardownThatFailsAfterARefreshIsTriedAgain(t *testing.T) {
	t.Parallel()
	h := hostAfterUndeployRequest(t, fakeironic.StepFault{Stall: true})
	h.w.Run("apply", "-refresh-only", "-auto-approve")
	if err := h.ironic.Fake.ForceState(h.name, "error"); err != nil {
		t.Fatal(err)
	}

	h.w.Run("destroy", "-auto-approve")
	nodesAreGone(t, h.ironic, h.name)
}

func TestFaultHostAmidATeardownIsDeployedAgain(t *testing.T) {
	t.Parallel()
	h := hostAfterUndeployRequest(t, fakeironic.StepFault{Stall: true})
	mentions(t, h.w.Run("plan", "-out=plan"), h.name+" will be reimaged", "being undeployed")
	h.ironic.Fake.ClearFaults()

	h.w.Run("apply", "plan")
	h.receivedSince("active")
	plansNothing(t, h.w)
}

func TestFaultFailedTeardownThatNoDeploymentHoldsSaysWhatToDo(t *testing.T) {
	t.Parallel()
	h := hostAfterUndeployRequest(t, fakeironic.StepFault{Message: "the BMC is down"})
	h.w.Run("state", "rm", "ironic_deployment.host")

	mentions(t, applyFails(t, h.w), h.name, "its last undeploy failed")
	h.w.Write("main.tf", providerBlock(h.ironic))
	mentions(t, applyFails(t, h.w), h.name, "its last undeploy failed")
	h.receivedSince()
}

func TestFaultReplacementWhoseUndeployFailsIsTriedAgain(t *testing.T) {
	t.Parallel()
	const ready = `ready = { command = ["true"] }`
	for name, c := range map[string]struct {
		deployment []string
		killed     bool
	}{
		"no check":                        {},
		"no check, and no state is saved": {killed: true},
		"a check":                         {deployment: []string{ready}},
		"a check, and no state is saved":  {deployment: []string{ready}, killed: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newRunningHost(t, testbed.FakeOnly(t, "needs a teardown that fails", fakeironic.Options{}), c.deployment...)
			h.ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepUndeploy, Times: 1, Message: "the BMC is down"})
			mentions(t, fails(t, h.w, "apply", "-auto-approve", "-replace=ironic_deployment.host"), "the BMC is down")
			if c.killed {
				h.w.Run("state", "rm", "ironic_deployment.host")
			}

			mentions(t, h.w.Run("plan", "-out=plan"), h.name+" will be reimaged")
			h.w.Run("apply", "plan")
			h.receivedSince("deleted", "deleted", "active")
			plansNothing(t, h.w)
		})
	}
}
