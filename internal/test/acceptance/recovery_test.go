package acceptance_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// These tests follow the recovery guide, a section each.

// wipesAndReboots returns the verbs that could have done either.
func wipesAndReboots(ironic *testbed.Ironic) (verbs []string) {
	for _, request := range ironic.Writes() {
		if strings.HasSuffix(request.Path, "/states/power") || !slices.Contains([]string{"", "manage", "adopt"}, request.Verb()) {
			verbs = append(verbs, request.Body)
		}
	}
	return verbs
}

func withProvider(config, argument string) string {
	return strings.Replace(config, `provider "ironic" {`, `provider "ironic" {`+"\n"+argument, 1)
}

func TestRecoveryFromALostDatabase(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), filledCache(t)
	config := mastersConfig(ironic, images)
	w := workspace(t, config)
	apply(w)
	ids := map[string]string{}
	for _, name := range masterNames(ironic) {
		ids[name] = ironic.Node(name).Text("uuid")
	}
	before := wipesAndReboots(ironic)
	ironic.LoseDatabase()

	mentions(t, applyFails(t, w), "Ironic does not know host", "on_lost_host")
	mentions(t, fails(t, w, "destroy", "-auto-approve"), "on_lost_host")
	equal(t, "wipes under redeploy", len(slices.Compact(reportedPlan(w, withProvider(config, `on_lost_host = "redeploy"`)).wipes)) >= 4, true)

	report := reportedApply(w, withProvider(config, "allow_wipe = false\n"+`on_lost_host = "adopt"`))
	equal(t, "wipes", report.wipes, nil)
	for name, id := range ids {
		mentions(t, report.warnings, name+" will be adopted again")
		holds(t, ironic.Node(name), fields{"uuid": id, "provision_state": "active", "instance_info.image_source": images.URL + imagePath})
		equal(t, "ports", len(ironic.Ports(name)), 1)
	}
	equal(t, "wipes and reboots", wipesAndReboots(ironic), before)
	plansNothing(t, w)
	w.Write("main.tf", config)
	plansNothing(t, w)

	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, masterNames(ironic)...)
}

func TestRecoveryOfAnAllocatedHostBesideANewOne(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name, added, image := ironic.Name("host"), ironic.Name("added"), ownImage(emptyCache(t), "os.qcow2")
	config := providerBlock(ironic) + nodeBlock(name, fakeHardware, "available = true", text("resource_class", name), `target_power_state = "power off"`) +
		block(`resource "ironic_allocation" "host"`, text("name", name), "resource_class = ironic_node.host.resource_class") +
		block(`resource "ironic_deployment" "host"`, "node_uuid = ironic_allocation.host.node_uuid", image)
	w := workspace(t, config)
	apply(w)
	allocation, powerRequests := ironic.Allocation(name), ironic.RequestsTo(http.MethodPut, "/states/power")
	ironic.LoseDatabase()

	w.Write("added.tf", block(`resource "ironic_node" "added"`, text("name", added), fakeHardware)+
		block(`resource "ironic_deployment" "added"`, "node_uuid = ironic_node.added.id", image))
	for range 2 {
		reportedApply(w, withProvider(config, `on_lost_host = "adopt"`))
	}
	holds(t, ironic.Allocation(name), fields{"uuid": allocation.Text("uuid"), "node_uuid": allocation.Text("node_uuid"), "state": "active"})
	receivedVerbs(t, ironic, name, "manage", "provide", "active", "manage", "adopt")
	equal(t, "power requests", ironic.RequestsTo(http.MethodPut, "/states/power"), powerRequests)
	receivedVerbs(t, ironic, added, "manage", "provide", "active")
	w.Write("main.tf", config)
	plansNothing(t, w)
}

func TestRecoveryFromLostState(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), filledCache(t)
	config := mastersConfig(ironic, images)
	lost := workspace(t, config)
	apply(lost)
	before := wipesAndReboots(ironic)

	w := workspace(t, "")
	report := reportedPlan(w, withProvider(config, "allow_wipe = false"))
	equal(t, "wipes", report.wipes, nil)
	mentions(t, report.warnings, masterNames(ironic)[0]+" will be taken over", "Another state may hold it")
	mentions(t, w.Run("apply", "saved"), "was taken over", "Another state may hold it")
	plansNothing(t, w)

	// Should the old state turn up, it can do no harm.
	lost.Run("destroy", "-auto-approve")
	equal(t, "wipes and reboots", wipesAndReboots(ironic), before)
	plansNothing(t, w)
}

// failUndeploys stands in for a BMC that does not answer, which Ironic reports for each undeploy.
func failUndeploys(ironic *testbed.Ironic) {
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepUndeploy, Message: "Failed to tear down: Redfish connection failed"})
}

func TestRecoveryFromADeadHost(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.FakeOnly(t, "needs an undeploy that fails", fakeironic.Options{}))
	failUndeploys(h.ironic)
	mentions(t, fails(t, h.w, "destroy", "-auto-approve"), "Redfish connection failed", `"A host is dead"`)
	retireDeadHost(t, h)
}

func TestRecoveryFromADeadHostThatWasNeverUndeployed(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	retireDeadHost(t, h)
	h.receivedSince()
}

func retireDeadHost(t *testing.T, h *runningHost) {
	t.Helper()
	h.node = providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware, "available = true", `on_destroy = "unregister"`)
	equal(t, "wipes", reportedApply(h.w, h.config(`on_destroy = "forget"`)).wipes, nil)
	equal(t, "wipes", reportedApply(h.w, providerBlock(h.ironic)).wipes, nil)
	nodesAreGone(t, h.ironic, h.name)
}

func TestRecoveryFromANewMotherboard(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	name := ironic.Name("host")
	config := func(board uint8, deployment ...string) string {
		address := fmt.Sprintf("redfish://%s:%s/redfish/v1/Systems/%d", images.IP, images.Port, board)
		return providerBlock(ironic) + deploymentBlock(append(deployment, ownImage(images, "os.qcow2"), `metadata = { mac = "`+ironic.MAC(board)+`" }`)...) +
			nodeBlock(name, fakeHardware, "available = true", `ports = [{ address = "`+ironic.MAC(board)+`" }]`,
				`bmc = { address = "`+address+`", username = "admin", password = "bmc-secret" }`)
	}
	w := workspace(t, config(1))
	apply(w)

	// One apply does it, since the node has its new BMC before the first verb.
	verbs := []string{"manage", "provide", "active"}
	for _, c := range []struct {
		board                  uint8
		onChange, action, fate string
		verbs                  []string
	}{
		{2, "", "update", "rebuilt", []string{"rebuild"}},
		{3, reimagesInPlace, "update", "reimaged", []string{"deleted", "active"}},
		{4, replacesOnChange, "replace", "reimaged", []string{"deleted", "active"}},
	} {
		var system atomic.Value
		ironic.Inject(testbed.Fault{Method: http.MethodPut, PathSuffix: "/states/provision", Times: 1, Before: func() {
			_, node, _ := ironic.Try(http.MethodGet, "/v1/nodes/"+name, nil)
			system.Store(node.Text("driver_info", "redfish_system_id"))
		}})
		report := reportedApply(w, config(c.board, c.onChange))
		report.shows(t, map[string]string{"ironic_node.host": "update", "ironic_deployment.host": c.action}, wipeWarning(name, c.fate))
		verbs = append(verbs, c.verbs...)
		receivedVerbs(t, ironic, name, verbs...)
		equal[any](t, "the BMC of the first verb", system.Load(), fmt.Sprint("/redfish/v1/Systems/", c.board))
		equal(t, "MAC", ironic.Ports(name)[0].Text("address"), ironic.MAC(c.board))
	}
}
