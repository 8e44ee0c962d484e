package acceptance_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const ownParentReason = "needs the defect of Debian's Ironic 29.0.5"

func ownLockMessage(uuid, relative string) string {
	return fmt.Sprintf("Node %[1]s %[2]s %[1]s is presently locked and we are unable to perform any action on it at this time.", uuid, relative)
}

func TestOwnParentLockNamesTheWayRoundAndIsNotRetried(t *testing.T) {
	t.Parallel()
	for label, spoil := range map[string]func(ironic *testbed.Ironic, uuid string){
		"in last_error": func(ironic *testbed.Ironic, uuid string) {
			ironic.Fake.FailStep(fakeironic.StepFault{Node: "host", Step: fakeironic.StepDeploy, Message: ownLockMessage(uuid, "parent_node")})
		},
		"in a reply": func(ironic *testbed.Ironic, uuid string) {
			ironic.Inject(testbed.Fault{PathSuffix: "/states/provision", Status: http.StatusConflict, Message: ownLockMessage(uuid, "child_node")})
		},
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.FakeOnly(t, ownParentReason, fakeironic.Options{})
			uuid := ironic.Enrol("host")
			ironic.Provision(uuid, "manage", "provide")
			spoil(ironic, uuid)
			w := workspace(t, providerBlock(ironic)+
				block(`resource "ironic_deployment" "host"`, text("node_uuid", uuid), ownImage(emptyCache(t), "os.qcow2"), "retries = 3"))

			mentions(t, applyFails(t, w), "its own parent_node", `has_dedicated_power_supply = "true"`)
			equal(t, "provision requests", len(ironic.VerbRequests(uuid)), 1)
		})
	}
}

func TestOwnParentGetsTheWayRoundByItself(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, ownParentReason, fakeironic.Options{})
	w := workspace(t, providerBlock(ironic)+availableNodeBlock("host"))
	apply(w)
	holds(t, ironic.Node("host"), fields{"driver_info.has_dedicated_power_supply": ""})

	ironic.Set("host", "/parent_node", ironic.Node("host").Text("uuid"))
	reportedApply(w, w.Read("main.tf")+deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))
	holds(t, ironic.Node("host"), fields{"driver_info.has_dedicated_power_supply": "true", "provision_state": "active"})
	plansNothing(t, w)
}

func TestOwnParentRefusesAFirmwareUpdateThatWouldNeverEnd(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.FakeOnly(t, ownParentReason, fakeironic.Options{}), emptyCache(t)
	images.Add("/bios.bin", "firmware")
	node := func(arguments ...string) string {
		return providerBlock(ironic) + nodeBlock("host", append(arguments, "manage = true", `firmware_interface = "redfish"`,
			`bmc = { address = "redfish://127.0.0.1/redfish/v1/Systems/1", username = "admin", password = "x" }`)...)
	}
	w := workspace(t, node())
	apply(w)
	ironic.Set("host", "/parent_node", ironic.Node("host").Text("uuid"))
	w.Write("main.tf", node(`firmware = [{ component = "bios", url = "`+images.URL+`/bios.bin" }]`))
	mentions(t, applyFails(t, w), "its own parent_node", "never sees the step firmware.update end")
	receivedVerbs(t, ironic, "host", "manage")
}

func TestOwnParentIsListedAndExplainsItsFailedAllocation(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, ownParentReason, fakeironic.Options{})
	host, child := ironic.Enrol("host"), ironic.Enrol("child")
	for _, uuid := range []string{host, child} {
		ironic.Provision(uuid, "manage", "provide")
		ironic.Call(http.MethodPut, "/v1/nodes/"+uuid+"/states/power", testbed.Object{"target": "power off"})
		ironic.Set(uuid, "/resource_class", "large")
		ironic.Set(uuid, "/parent_node", host)
	}
	equal(t, "nodes in a plain list", len(ironic.Call(http.MethodGet, "/v1/nodes", nil).Objects("nodes")), 0)

	w := workspace(t, providerBlock(ironic)+block(`data "ironic_nodes" "all"`)+
		block(`output "names"`, `value = join(",", data.ironic_nodes.all.nodes[*].name)`))
	mentions(t, apply(w), `names = "host"`)

	w.Write("allocation.tf", allocationBlock("large"))
	mentions(t, applyFails(t, w), "Node host cannot be allocated", "its own parent_node", "Node child is a child of node "+host)
	equal(t, "tries", len(ironic.RequestsTo(http.MethodPost, "/allocations")), 1)
}
