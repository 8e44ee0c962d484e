package acceptance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// allocationBlock declares ironic_allocation.host.
func allocationBlock(class string, arguments ...string) string {
	return block(`resource "ironic_allocation" "host"`, append([]string{text("resource_class", class)}, arguments...)...)
}

// allocatableNodes declares ironic_node.pool, named after their class. Ironic
// allocates no node whose power state is unknown, as fake hardware's is at first.
func allocatableNodes(class string, count int) string {
	return block(`resource "ironic_node" "pool"`, fmt.Sprintf("count = %d", count), `name = "`+class+`-${count.index}"`, fakeHardware,
		text("resource_class", class), `traits = ["CUSTOM_MASTER"]`, "available = true", `target_power_state = "power on"`)
}

func allocatedDeployment(arguments ...string) string {
	return block(`resource "ironic_deployment" "host"`, append([]string{"node_uuid = ironic_allocation.host.node_uuid"}, arguments...)...)
}

func allocationsOfClass(ironic *testbed.Ironic, class string) []testbed.Object {
	return ironic.Call(http.MethodGet, "/v1/allocations?resource_class="+class, nil).Objects("allocations")
}

func TestAllocationChangesInPlaceAndKeepsItsNode(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, name := ironic.Name("class"), ironic.Name("first")
	base := providerBlock(ironic, `microversion = "1.52"`) + allocatableNodes(class, 1)
	changed := base + allocationBlock("another", `extra = { role = "worker" }`, `traits = ["CUSTOM_OTHER"]`, "depends_on = [ironic_node.pool]")
	var made testbed.Object

	runSteps(t, resource.TestStep{
		Config: base + allocationBlock(class, text("name", name), "candidate_nodes = ironic_node.pool[*].id",
			`traits = ["CUSTOM_MASTER"]`, `extra = { role = "master", rack = "r1" }`),
		ConfigStateChecks: []statecheck.StateCheck{stateHas("ironic_allocation.host", "state", "active")},
		Check: then(func() {
			made = ironic.Allocation(name)
			holds(t, made, fields{"node_uuid": ironic.Node(class + "-0").Text("uuid"), "extra.role": "master", "traits": `["CUSTOM_MASTER"]`})
		}),
	}, resource.TestStep{
		ResourceName: "ironic_allocation.host", ImportState: true, ImportStateId: name, ImportStateVerify: true,
	}, resource.TestStep{
		PreConfig:        func() { patchByHand(ironic, "allocations/"+name, "/extra/theirs", "kept") },
		Config:           changed,
		ConfigPlanChecks: plans("ironic_allocation.host", plancheck.ResourceActionUpdate),
		Check: then(func() {
			holds(t, ironic.Allocation(made.Text("uuid")), fields{
				"name": "", "node_uuid": made.Text("node_uuid"), "extra.role": "worker", "extra.rack": "", "extra.theirs": "kept",
			})
		}),
	}, resource.TestStep{
		PreConfig:        func() { ironic.Call(http.MethodDelete, "/v1/allocations/"+made.Text("uuid"), nil) },
		Config:           base + allocationBlock(class, `candidate_nodes = [ironic_node.pool[0].name]`),
		ConfigPlanChecks: plans("ironic_allocation.host", plancheck.ResourceActionCreate),
	})
	equal(t, "allocations after destroy", allocationsOfClass(ironic, class), nil)
}

func TestAllocationWithoutAHostExplainsEachCandidate(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class := ironic.Name("class")
	enrolled, resting, reserved := ironic.Name("enrolled"), ironic.Name("resting"), ironic.Name("reserved")
	for _, name := range []string{enrolled, resting, reserved} {
		ironic.Enrol(name)
	}
	for _, name := range []string{resting, reserved} {
		ironic.Set(name, "/resource_class", class)
		ironic.Provision(name, "manage", "provide")
	}
	instance := ironic.Node(reserved).Text("uuid")
	ironic.Set(reserved, "/instance_uuid", instance)
	ironic.Call(http.MethodPut, "/v1/nodes/"+resting+"/maintenance", testbed.Object{"reason": "bad fan"})
	w := workspace(t, providerBlock(ironic)+allocationBlock(class, `traits = ["custom_gpu"]`,
		fmt.Sprintf("candidate_nodes = [%q, %q, %q]", enrolled, resting, reserved)))

	mentions(t, applyFails(t, w), "none of the requested nodes are available",
		fmt.Sprintf(`Node %s is "enroll", not "available", and has resource class "", not %q`, enrolled, class), "unknown power state",
		"Node "+resting+" is in maintenance (bad fan)",
		"Node "+reserved+" lacks the traits CUSTOM_GPU, and is reserved for instance "+instance)
	equal(t, "allocations", allocationsOfClass(ironic, class), nil)
}

func TestReplacedDeploymentKeepsItsAllocationAndHost(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	class, name := ironic.Name("class"), ironic.Name("master")
	nodes := providerBlock(ironic) + allocatableNodes(class, 2)
	base := nodes + allocationBlock(class, text("name", name), "candidate_nodes = ironic_node.pool[*].id",
		`traits = ["CUSTOM_MASTER"]`, `extra = { role = "master" }`)
	w := workspace(t, base+allocatedDeployment(ownImage(images, "old.qcow2")))
	apply(w)
	before := ironic.Allocation(name)
	host := before.Text("node_uuid")

	newImage := ownImage(images, "new.qcow2")
	w.Write("main.tf", base+allocatedDeployment(newImage, replacesOnChange))
	apply(w)
	holds(t, ironic.Allocation(name), fields{
		"uuid": before.Text("uuid"), "state": "active", "node_uuid": host, "extra": before.Text("extra"), "traits": before.Text("traits"),
	})
	holds(t, ironic.Node(host), fields{"instance_uuid": before.Text("uuid"), "instance_info.image_source": images.URL + "/new.qcow2"})
	plansNothing(t, w)

	w.Write("main.tf", nodes+block(`resource "ironic_deployment" "host"`, text("node_uuid", host), newImage))
	mentions(t, applyFails(t, w), name, `is "active"`, "never undeploys")
	receivedVerbs(t, ironic, host, "manage", "provide", "active", "deleted", "active")

	w.Write("main.tf", base+allocatedDeployment(newImage, replacesOnChange))
	apply(w)
	w.Run("destroy", "-auto-approve")
	equal(t, "allocations after destroy", allocationsOfClass(ironic, class), nil)
	nodesAreGone(t, ironic, host)
}

func TestFourthMasterLeavesThreeOnTheirHosts(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, image := ironic.Name("class"), ownImage(emptyCache(t), "os.qcow2")
	masters := func(count int) string {
		counted := fmt.Sprintf("count = %d", count)
		return providerBlock(ironic) + allocatableNodes(class, count) +
			block(`resource "ironic_allocation_v1" "master"`, counted, `name = "`+class+`-master-${count.index}"`,
				text("resource_class", class), "candidate_nodes = ironic_node.pool[*].id") +
			block(`resource "ironic_deployment" "master"`, counted, "node_uuid = element(ironic_allocation_v1.master[*].node_uuid, count.index)", image)
	}
	w := workspace(t, masters(3))
	apply(w)

	w.Write("main.tf", masters(4))
	equal(t, "planned changes", w.Changes(), map[string]string{
		"ironic_node.pool[3]": "create", "ironic_allocation_v1.master[3]": "create", "ironic_deployment.master[3]": "create",
		"ironic_allocation_v1.master[0]": "update", "ironic_allocation_v1.master[1]": "update", "ironic_allocation_v1.master[2]": "update",
	})
	apply(w)
	for n := range 4 {
		receivedVerbs(t, ironic, fmt.Sprintf("%s-%d", class, n), "manage", "provide", "active")
	}
	plansNothing(t, w)
}

func TestAllocationCreateResumesItsOwnWorkOnly(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, name := ironic.Name("class"), ironic.Name("master")
	base := providerBlock(ironic) + allocatableNodes(class, 2)
	named := func(label, role string) string {
		return block(`resource "ironic_allocation" "`+label+`"`, text("resource_class", class), text("name", name),
			fmt.Sprintf("extra = { role = %q }", role), "depends_on = [ironic_node.pool]")
	}
	unnamed := allocationBlock(class, "depends_on = [ironic_node.pool]")
	w := workspace(t, base+named("a", "master")+unnamed)

	w.Run("apply", "-auto-approve", "-target=ironic_allocation.a")
	w.Run("state", "rm", "ironic_allocation.a")
	// Only an allocation without a name is patched, to mark it as finished.
	ironic.Inject(testbed.Fault{Method: http.MethodPatch, Status: http.StatusBadRequest, Message: "cut short"})
	mentions(t, applyFails(t, w), "the next apply resumes it")
	left := allocationsOfClass(ironic, class)
	ironic.ClearFaults()
	apply(w)
	equal(t, "allocations left", len(left), 2)
	for _, allocation := range left {
		mentions(t, w.Read("terraform.tfstate"), allocation.Text("uuid"))
	}
	equal(t, "requests to create", len(ironic.RequestsTo(http.MethodPost, "/allocations")), 2)

	w.Write("main.tf", base+named("a", "master")+unnamed+named("b", "worker")+strings.Replace(unnamed, `"host"`, `"twin"`, 1))
	mentions(t, applyFails(t, w), "The name "+name+" already belongs to allocation", "is reserved by allocation")
}

func TestAllocationWaitsForACandidateThatIsCleaning(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a cleaning that stalls", fakeironic.Options{})
	name := ironic.Name("host")
	ironic.Enrol(name)
	ironic.Set(name, "/resource_class", "metal")
	ironic.Provision(name, "manage")
	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/states/power", testbed.Object{"target": "power off"})
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepClean, Stall: true})
	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/states/provision", testbed.Object{"target": "provide"})

	running := startApply(t, workspace(t, providerBlock(ironic)+allocationBlock("metal", `name = "master"`)))
	running.waitsUntil("it has looked twice", func() bool { return len(ironic.RequestsTo(http.MethodGet, "/nodes")) > 1 })
	ironic.Fake.ClearFaults()
	running.succeeds()
	holds(t, ironic.Allocation("master"), fields{"state": "active", "node_uuid": ironic.Node(name).Text("uuid")})
}

func TestAllocationKeepsItsHostThroughAFailedCleaning(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.FakeOnly(t, "needs a cleaning that fails", fakeironic.Options{}), emptyCache(t)
	base := providerBlock(ironic) + allocatableNodes("metal", 2) + allocationBlock("metal", `name = "master"`, "candidate_nodes = ironic_node.pool[*].id")
	w := workspace(t, base+allocatedDeployment(ownImage(images, "old.qcow2")))
	apply(w)
	before := ironic.Allocation("master")

	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepClean, Message: "disk on fire"})
	w.Write("main.tf", base+allocatedDeployment(ownImage(images, "new.qcow2"), replacesOnChange))
	mentions(t, applyFails(t, w), "disk on fire")

	ironic.Fake.ClearFaults()
	apply(w)
	holds(t, ironic.Allocation("master"), fields{"uuid": before.Text("uuid"), "state": "active", "node_uuid": before.Text("node_uuid")})
	holds(t, ironic.Node(before.Text("node_uuid")), fields{"provision_state": "active", "instance_info.image_source": images.URL + "/new.qcow2"})
	plansNothing(t, w)
}

func TestPortsGroupsAndAllocationsImportByIdentity(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, bond := ironic.Name("class"), ironic.Name("bond")
	w := workspace(t, providerBlock(ironic)+allocatableNodes(class, 1)+allocationBlock(class, "depends_on = [ironic_node.pool]")+
		block(`resource "ironic_port_group" "bond"`, "node_uuid = ironic_node.pool[0].id", text("name", bond))+
		block(`resource "ironic_port_v1" "a"`, "node_uuid = ironic_node.pool[0].id", text("address", ironic.MAC(1)), "pxe_enabled = true"))
	w.RequireVersion("1.12.0", "imports by identity")
	apply(w)

	imports := ""
	for address, id := range map[string]string{
		"ironic_allocation.host": allocationsOfClass(ironic, class)[0].Text("uuid"),
		"ironic_port_v1.a":       portWithMAC(t, ironic, ironic.MAC(1)).Text("uuid"),
		"ironic_port_group.bond": ironic.Call(http.MethodGet, "/v1/portgroups/"+bond, nil).Text("uuid"),
	} {
		w.Run("state", "rm", address)
		imports += block("import", "to = "+address, fmt.Sprintf("identity = { id = %q }", id))
	}
	w.Write("imports.tf", imports)
	writes := len(ironic.Writes())
	mentions(t, apply(w), "3 imported, 0 added")
	equal(t, "writes", len(ironic.Writes()), writes)
	plansNothing(t, w)
}
