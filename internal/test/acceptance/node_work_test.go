package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// requestedCleanSteps returns the steps of all of a node's manual cleanings.
func requestedCleanSteps(ironic *testbed.Ironic, node string) []string {
	var steps []string
	for _, request := range ironic.VerbRequests(node) {
		if request.Status == http.StatusAccepted {
			for _, step := range testbed.ParseObject(request.Body).Objects("clean_steps") {
				steps = append(steps, step.Text("interface")+"."+step.Text("step"))
			}
		}
	}
	return steps
}

func TestAdoptTakesARunningHostWithNoCleaningOrReboot(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, "")

	reportedApply(w, providerBlock(ironic, "allow_wipe = false")+nodeBlock(name, fakeHardware, "adopt = true", "inspect = true", "available = true",
		"clean = true", `bios_settings = jsonencode([{ name = "Turbo", value = "On" }])`)).shows(t, nodePlans("create"))
	holds(t, ironic.Node(name), fields{"provision_state": "active"})
	receivedVerbs(t, ironic, name, "manage", "adopt")
	equal(t, "power requests", ironic.RequestsTo(http.MethodPut, "/states/power"), nil)
	plansNothing(t, w)
}

func TestMaintenanceAndTraitsAreOwnedOnlyWhileConfigured(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	config := func(arguments ...string) string {
		return providerBlock(ironic) + nodeBlock(name, append(arguments, fakeHardware, "available = true")...)
	}
	held := config("maintenance = true", `maintenance_reason = "new fan"`, `traits = ["CUSTOM_OURS"]`)
	w := workspace(t, held)
	apply(w)
	want := fields{"provision_state": "available", "maintenance": "true", "maintenance_reason": "new fan", "traits": `["CUSTOM_OURS"]`}
	holds(t, ironic.Node(name), want)

	ironic.Call(http.MethodDelete, "/v1/nodes/"+name+"/maintenance", nil)
	ironic.Call(http.MethodDelete, "/v1/nodes/"+name+"/traits/CUSTOM_OURS", nil)
	reportedApply(w, held).shows(t, nodePlans("update"))
	holds(t, ironic.Node(name), want)

	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/traits/CUSTOM_THEIRS", nil)
	plansNothing(t, w)
	reportedApply(w, config()).shows(t, nodePlans("update"))
	holds(t, ironic.Node(name), fields{"maintenance": "false", "traits": `["CUSTOM_THEIRS"]`})

	ironic.Call(http.MethodPut, "/v1/nodes/"+name+"/maintenance", testbed.Object{"reason": "theirs"})
	reportedApply(w, config(`owner = "us"`))
	holds(t, ironic.Node(name), fields{"owner": "us", "maintenance_reason": "theirs"})
	plansNothing(t, w)
}

func TestBIOSSettingsAreCleanedInOncePerChangeAndNeverUnderADeployment(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	node := func(turbo string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, "clean = true", "inspect = true", "available = true",
			`bios_settings = jsonencode([{ name = "Turbo", value = "`+turbo+`" }])`)
	}
	turbo := func() string {
		return ironic.Call(http.MethodGet, "/v1/nodes/"+name+"/bios", nil).Objects("bios")[0].Text("value")
	}
	w, deployment := workspace(t, ""), deploymentBlock(ownImage(emptyCache(t), "os.qcow2"))

	mentions(t, reportedApply(w, node("On")+deployment).warnings, wipeWarning(name, "cleaned"))
	report := reportedApply(w, node("Off")+deployment)
	report.shows(t, nodePlans("update"))
	mentions(t, report.warnings, name+" must wait")
	equal(t, "the setting under a deployment", turbo(), "On")
	reportedApply(w, node("Off")+deploymentBlock(ownImage(emptyCache(t), "os.qcow2"), "retries = 1"))
	mentions(t, w.Run("plan"), name+" must wait", "bios_settings")

	reportedApply(w, node("Off")).shows(t, deploymentPlans("delete"), wipeWarning(name, "undeployed"))
	reportedApply(w, node("Off")).shows(t, nodePlans("update"), wipeWarning(name, "cleaned"))
	equal(t, "the setting", turbo(), "Off")
	receivedVerbs(t, ironic, name, "manage", "clean", "inspect", "provide", "active", "deleted", "manage", "clean", "provide")
	equal(t, "clean steps", requestedCleanSteps(ironic, name), []string{"bios.apply_configuration", "bios.apply_configuration"})
	plansNothing(t, w)
}

func TestRAIDIsBuiltLeftAloneOrCleared(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "fake-hardware has no RAID clean steps", fakeironic.Options{})
	name := ironic.Name("host")
	node := func(raid string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, `raid_interface = "redfish"`, "clean = true", raid)
	}
	disks := func() int { return len(ironic.Node(name).Object("raid_config").Objects("logical_disks")) }
	w, cleaned := workspace(t, ""), wipeWarning(name, "cleaned")

	reportedApply(w, node(`raid_config = jsonencode({ hardwareRAIDVolumes = [{ level = "1", sizeGibibytes = 100 }] })`)).shows(t, nodePlans("create"), cleaned)
	reportedApply(w, node("")).shows(t, nodePlans("update"))
	equal(t, "volumes with no raid_config", disks(), 1)
	reportedApply(w, node(`raid_config = jsonencode({ hardwareRAIDVolumes = [] })`)).shows(t, nodePlans("update"), cleaned)
	equal(t, "volumes with an empty list", disks(), 0)
	equal(t, "clean steps", requestedCleanSteps(ironic, name), []string{"raid.delete_configuration", "raid.create_configuration", "raid.delete_configuration"})
	plansNothing(t, w)
}

func TestPowerTargetIsSentAtCreateAndWhenItChanges(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, "")
	for _, step := range []struct{ target, owner, state string }{
		{"power off", "us", "power off"}, {"rebooting", "us", "power on"}, {"rebooting", "them", "power on"},
	} {
		reportedApply(w, providerBlock(ironic)+nodeBlock(name, fakeHardware, "manage = true", text("target_power_state", step.target), text("owner", step.owner)))
		holds(t, ironic.Node(name), fields{"power_state": step.state})
	}
	var targets []string
	for _, request := range ironic.RequestsTo(http.MethodPut, "/states/power") {
		if request.Status == http.StatusAccepted {
			targets = append(targets, testbed.ParseObject(request.Body).Text("target"))
		}
	}
	equal(t, "power targets", targets, []string{"power off", "rebooting"})
	plansNothing(t, w)
}
