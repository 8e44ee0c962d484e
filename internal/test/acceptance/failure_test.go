package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestLockedNodeAndPassingServerErrorAreRetried(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	ironic.Inject(testbed.Fault{
		PathSuffix: "/states/provision", Times: 2, Status: http.StatusConflict,
		Message: "Node " + name + " is locked by host conductor, please retry after the current operation is completed.",
	})
	ironic.Inject(testbed.Fault{PathSuffix: "/states/provision", Times: 1, Status: http.StatusInternalServerError, Message: "The database went away"})
	apply(workspace(t, providerBlock(ironic)+availableNodeBlock(name)))

	receivedVerbs(t, ironic, name, "manage", "provide")
	if sent := len(ironic.VerbRequests(name)); sent < 5 {
		t.Errorf("got %d provision requests, want the 3 refused and the 2 accepted", sent)
	}
}

func TestUnreachableBMCFailsWithIronicsReason(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name, address := ironic.Name("host"), testbed.ClosedAddress(t)
	if ironic.Fake != nil {
		// The fake calls no BMC, so it is told what the real Ironic finds.
		ironic.Fake.FailStep(fakeironic.StepFault{Node: name, Step: fakeironic.StepVerify, Message: "Unable to connect to " + address})
	}
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, "available = true",
		block("bmc =", text("address", "redfish+http://"+address+"/redfish/v1/Systems/1"), `username = "admin"`, `password = "bmc-secret"`)))

	failure := applyFails(t, w)
	mentions(t, failure, "Unable to create node", name, "Unable to connect to", address)
	omits(t, "the error", failure, "bmc-secret")
	receivedVerbs(t, ironic, name, "manage")
}

func TestFailedStepGivesIronicsReasonAndTheNextApplyFinishes(t *testing.T) {
	t.Parallel()
	for state, fault := range map[string]fakeironic.StepFault{
		"enroll":         {Step: fakeironic.StepVerify, Message: "The BMC refused the password"},
		"inspect failed": {Step: fakeironic.StepInspect, Message: "The agent never called back"},
		"clean failed":   {Step: fakeironic.StepClean, Message: "The disk refused to be erased"},
		"deploy failed":  {Step: fakeironic.StepDeploy, Message: "No disk matches the root device hints"},
	} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.FakeOnly(t, "needs a step that fails", fakeironic.Options{})
			name := ironic.Name("host")
			fault.Node = name
			ironic.Fake.FailStep(fault)
			w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "inspect = true", "available = true")+
				deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))

			failure := applyFails(t, w)
			mentions(t, failure, name, fault.Message)
			omits(t, "the error", failure, "can not be performed")
			holds(t, ironic.Node(name), fields{"provision_state": state})

			ironic.Fake.ClearFaults()
			// An operator who has mended a host ends the maintenance that a failed cleaning began.
			ironic.Call(http.MethodDelete, "/v1/nodes/"+name+"/maintenance", nil)
			apply(w)
			holds(t, ironic.Node(name), fields{"provision_state": "active"})
			equal(t, "nodes in Ironic", len(ironic.Call(http.MethodGet, "/v1/nodes", nil).Objects("nodes")), 1)
			plansNothing(t, w)
		})
	}
}
