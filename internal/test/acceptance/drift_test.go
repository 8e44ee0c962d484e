package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestHostUndeployedOrDeletedByHandIsTheOnlyOneToChange(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	other := h.ironic.Name("other")
	h.w.Write("other.tf", block(`resource "ironic_node" "other"`, text("name", other), fakeHardware, "available = true")+
		block(`resource "ironic_deployment" "other"`, "node_uuid = ironic_node.other.id", h.image))
	apply(h.w)

	h.ironic.Provision(h.name, "deleted")
	reportedApply(h.w, h.config()).shows(t, deploymentPlans("create"), wipeWarning(h.name, "imaged"))
	h.receivedSince("active")

	h.ironic.Provision(h.name, "deleted")
	h.ironic.Call(http.MethodDelete, "/v1/nodes/"+h.name, nil)
	mentions(t, refusedPlan(t, h.w, h.config()), "Ironic does not know host "+h.name, "Someone deleted its node", `on_lost_host = "redeploy"`)
	report := reportedApply(h.w, withProvider(h.config(), `on_lost_host = "redeploy"`))
	equal(t, "planned actions", report.actions, map[string]string{"ironic_node.host": "create", "ironic_deployment.host": "create"})
	mentions(t, report.warnings, h.name+" was running, and is gone from Ironic", wipeWarning(h.name, "cleaned"), wipeWarning(h.name, "imaged"))
	holds(t, h.ironic.Node(h.name), fields{"provision_state": "active"})
	receivedVerbs(t, h.ironic, other, "manage", "provide", "active")
	plansNothing(t, h.w)
}

func TestRunningHostWhoseNodeWasDeletedIsAdoptedOrLeavesTheConfiguration(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	ironic.Enrol(ironic.Name("older"))
	h := newRunningHost(t, ironic)
	deleteNode := func() {
		ironic.Call(http.MethodPut, "/v1/nodes/"+h.name+"/maintenance", testbed.Object{"reason": "to delete it"})
		ironic.Call(http.MethodDelete, "/v1/nodes/"+h.name, nil)
	}
	deleteNode()
	mentions(t, refusedPlan(t, h.w, h.config()), "Ironic does not know host "+h.name)
	equal(t, "wipes", reportedApply(h.w, withProvider(h.config(), `on_lost_host = "adopt"`)).wipes, nil)
	holds(t, ironic.Node(h.name), fields{"provision_state": "active"})

	deleteNode()
	mentions(t, reportedApply(h.w, providerBlock(ironic)).warnings, h.name+" is only removed from state")
}

func TestNodeThatAnApplyDeletedIsNotTakenForALostHost(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	unsaved := h.w.Read("terraform.tfstate")
	h.w.Run("destroy", "-auto-approve")
	h.w.Write("terraform.tfstate", unsaved) // As if Terraform had been killed.
	equal(t, "planned actions", h.w.Changes(), map[string]string{"ironic_node.host": "create", "ironic_deployment.host": "create"})
}

func TestAnotherNodeUnderTheSameNameIsNotOurs(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.ironic.Provision(h.name, "deleted")
	h.ironic.Call(http.MethodDelete, "/v1/nodes/"+h.name, nil)
	stranger := h.ironic.Enrol(h.name)
	h.ironic.Provision(stranger, "manage", "provide", "active")
	before := h.ironic.Node(stranger)

	h.node = providerBlock(h.ironic, `on_lost_host = "redeploy"`) + availableNodeBlock(h.name)
	h.w.Write("main.tf", h.config())
	equal(t, "planned actions", h.w.Changes(), map[string]string{"ironic_node.host": "create", "ironic_deployment.host": "create"})
	mentions(t, applyFails(t, h.w), h.name, stranger)
	h.w.Run("destroy", "-auto-approve")
	holds(t, h.ironic.Node(stranger), fields{"provision_state": "active", "extra": before.Text("extra"), "instance_info": before.Text("instance_info")})
	receivedVerbs(t, h.ironic, stranger)
}

func TestSettingsChangedByHandUnderADeployedHostArePutBackInPlace(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.node = providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware, "available = true", `extra = { rack = "r1" }`, `owner = "us"`,
		`driver_info = { ipmi_username = "admin" }`, `boot_mode = "UEFI"`, `root_device_hints = { rotational = false }`, "maintenance = false")
	reportedApply(h.w, h.config())

	for path, value := range (testbed.Object{
		"/name": h.name + "-other", "/owner": "them", "/driver_info/ipmi_username": "root",
		"/properties/capabilities": "boot_mode:bios", "/properties/root_device": testbed.Object{"rotational": false, "name": "/dev/sdz"},
	}) {
		before := h.ironic.Node(h.name)
		h.ironic.Set(h.name, path, value)
		reportedApply(h.w, h.config()).shows(t, nodePlans("update"))
		holds(t, h.ironic.Node(h.name), fields{"owner": "us", "driver_info": before.Text("driver_info"), "properties": before.Text("properties")})
	}

	h.ironic.Set(h.name, "/instance_info/image_source", h.images.URL+"/other.qcow2")
	report := reportedPlan(h.w, h.config())
	report.shows(t, nil)
	mentions(t, report.warnings, h.name, "image_source")
	h.receivedSince()
}

func TestBootstrapHostMovesUnderADeployedHostInPlace(t *testing.T) {
	t.Parallel()
	ironic, first, second := testbed.New(t), filledCache(t), testbed.NewImages(t, testbed.SpareLoopbackIP())
	second.AddAgent()
	second.AddImage(imagePath, "an operating system")
	name := ironic.Name("host")
	resources := imageCacheBlock + availableNodeBlock(name) + deploymentBlock("instance_info = ironic_image_cache.os.instance_info")
	w := workspace(t, providerBlock(ironic, bootstrapHost(first))+resources)
	apply(w)

	reportedApply(w, providerBlock(ironic, bootstrapHost(second))+resources).shows(t, map[string]string{
		"ironic_image_cache.os": "update", "ironic_node.host": "update", "ironic_deployment.host": "update",
	})
	holds(t, ironic.Node(name), fields{
		"driver_info.deploy_kernel": second.URL + testbed.KernelPath, "instance_info.image_source": second.URL + imagePath,
	})
	receivedVerbs(t, ironic, name, "manage", "provide", "active")
	plansNothing(t, w)
}
