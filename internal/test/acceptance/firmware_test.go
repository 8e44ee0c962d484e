package acceptance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func biosSetting(name, value string) string {
	return fmt.Sprintf("bios_settings = jsonencode([{ name = %q, value = %q }])", name, value)
}

// firmwareFile serves a file, and returns the argument that flashes it.
func firmwareFile(images *testbed.Images, file string) string {
	images.Add("/"+file, "firmware")
	return fmt.Sprintf(`firmware = [{ component = "BIOS", url = %q }]`, images.URL+"/"+file)
}

func setBIOSByHand(t testing.TB, ironic *testbed.Ironic, node, verb, name, value string) {
	t.Helper()
	step := testbed.Object{"interface": "bios", "step": "apply_configuration", "args": testbed.Object{"settings": []testbed.Object{{"name": name, "value": value}}}}
	ironic.Call(http.MethodPut, "/v1/nodes/"+node+"/states/provision", testbed.Object{"target": verb, verb + "_steps": []testbed.Object{step}})
	if err := ironic.AwaitTarget(node); err != nil {
		t.Fatal(err)
	}
}

func TestFirmwareIsFlashedOnceForEachURL(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	ironic.Require(86, "firmware updates")
	name, images, w := ironic.Name("host"), emptyCache(t), workspace(t, "")
	node := func(firmware string) string { return providerBlock(ironic) + nodeBlock(name, fakeHardware, firmware) }
	cleaned := wipeWarning(name, "cleaned")

	reportedApply(w, node(firmwareFile(images, "1.bin"))).shows(t, nodePlans("create"), cleaned)
	reportedApply(w, node(firmwareFile(emptyCache(t), "1.bin"))).shows(t, nodePlans("update"))
	w.Write("main.tf", node(`firmware = [{ component = "bios", url = "`+images.URL+`/typo.bin" }]`))
	mentions(t, applyFails(t, w), "typo.bin is not served")
	reportedApply(w, node(firmwareFile(images, "2.bin"))).shows(t, nodePlans("update"), cleaned)
	equal(t, "clean steps", requestedCleanSteps(ironic, name), []string{"firmware.update", "firmware.update"})
	plansNothing(t, w)
}

func TestBIOSDriftIsShownAndRepaired(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	config := providerBlock(ironic) + nodeBlock(name, fakeHardware, "clean = true", biosSetting("Turbo", "On")) +
		block(`data "ironic_bios_settings" "it"`, "node_uuid = ironic_node.host.id") +
		block(`output "seen"`, "value = { settings = data.ironic_bios_settings.it.settings, drift = ironic_node.host.bios_drift }")
	w := workspace(t, config)
	apply(w)
	plansNothing(t, w)

	setBIOSByHand(t, ironic, name, "clean", "Turbo", "Off")
	w.Run("apply", "-refresh-only", "-auto-approve")
	holds(t, dataOutput(w, "seen"), fields{"settings.Turbo": "Off", "drift.Turbo": "Off"})
	report := reportedApply(w, config)
	mentions(t, report.warnings, wipeWarning(name, "cleaned"), `Turbo is now "Off"`)
	holds(t, dataOutput(w, "seen"), fields{"settings.Turbo": "On", "drift": ""})
	plansNothing(t, w)
}

func TestHistoryShowsEarlierFailuresWithoutTheirPasswords(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w, name := powerActionWorkspace(t, ironic), ironic.Name("host")
	ironic.Enrol(name)
	secret := `steps = [{ interface = "bios", step = "first_mistake", args = { settings = [{ name = "SetupPassword", value = "hunter2" }] } }]`
	fails(t, w, operate(w, "clean", name, secret)...)
	failure := fails(t, w, operate(w, "clean", name, `steps = [{ interface = "bios", step = "second_mistake" }]`)...)
	mentions(t, failure, "second_mistake", "Earlier errors in its history", "first_mistake")

	w.Write("action.tf", block(`data "ironic_node_history" "it"`, text("node_uuid", name))+
		block(`output "errors"`, `value = [for event in data.ironic_node_history.it.events : event.event if event.severity == "ERROR"]`))
	out := apply(w)
	mentions(t, out, "first_mistake", "second_mistake")
	omits(t, "the output or state", failure+out+w.Read("terraform.tfstate"), "hunter2")
}

const noServiceSteps = "fake-hardware has no service step for BIOS or firmware"

// serviced writes the group with more arguments on its nodes.
func (g *group) serviced(image string, arguments ...string) {
	g.configure(image)
	more := append([]string{"available = true", `bios_interface = "redfish"`, `firmware_interface = "redfish"`, "service_when_deployed = true"}, arguments...)
	g.w.Write("main.tf", strings.ReplaceAll(g.w.Read("main.tf"), "available = true", strings.Join(more, "\n")))
}

func TestDeployedHostsAreServicedInTurnAndAFailureStopsThem(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, noServiceSteps, fakeironic.Options{StepTime: 200 * time.Millisecond})
	g := newGroup(t, ironic, 3)
	written := len(ironic.Fake.DiskEvents())
	g.serviced("one", biosSetting("SetupPassword", "hunter2"), firmwareFile(g.images, "2.5"))
	report := reportedPlan(g.w, g.w.Read("main.tf"))
	mentions(t, report.warnings, "Host "+g.names[0]+" will be rebooted", "servicing applies bios_settings and firmware")
	equal(t, "wipe warnings", report.wipes, nil)

	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepService, Times: 1, Message: "step {'name': 'SetupPassword', 'value': 'hunter2'} timed out"})
	failure := applyFails(t, g.w)
	mentions(t, failure, `is "service failed"`, "timed out", "was left as it is, because the turns of group")
	g.received("service", "", "")
	omits(t, "the error or the next plan's warnings", failure+reportedPlan(g.w, g.w.Read("main.tf")).warnings, "hunter2")

	g.w.Write("firmware.tf", block(`data "ironic_firmware" "it"`, "node_uuid = ironic_node.m0.id", "depends_on = [ironic_deployment.m0]")+
		block(`output "seen"`, "value = data.ironic_firmware.it.components"))
	apply(g.w)
	g.received("service service", "service", "service")
	g.hadAtMostDown(1)
	holds(t, dataOutput(g.w, "seen"), fields{"bios.current_version": "2.5"})
	omits(t, "the marker", ironic.Node(g.names[0]).Text("extra"), "hunter2")
	equal(t, "disk events", len(ironic.Fake.DiskEvents()), written)
	plansNothing(t, g.w)
}

func TestOneApplyServicesAndThenReimages(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.FakeOnly(t, noServiceSteps, fakeironic.Options{}), 2)
	g.serviced("two", biosSetting("Turbo", "On"))
	g.w.Write("main.tf", strings.ReplaceAll(g.w.Read("main.tf"), "node_uuid =", reimagesInPlace+"\nnode_uuid ="))
	apply(g.w)
	g.received("service deleted active", "service deleted active")
	g.hadAtMostDown(1)

	setBIOSByHand(t, g.ironic, g.names[1], "service", "Turbo", "Off")
	mentions(t, apply(g.w), "Host "+g.names[1]+" will be rebooted", `Turbo is now "Off"`)
	g.received("service deleted active", "service deleted active service")
	plansNothing(t, g.w)
}

func TestHostsAreServicedInTurnInTheApplyThatGivesThemAGroup(t *testing.T) {
	t.Parallel()
	g := newGroup(t, testbed.FakeOnly(t, noServiceSteps, fakeironic.Options{}), 2, noRollout, "ready = null")
	g.serviced("one", biosSetting("Turbo", "On"))
	apply(g.w)
	g.received("service", "service")
	g.hadAtMostDown(1)
	plansNothing(t, g.w)
}

func TestRAIDIsBuiltOnlyWhenItChanges(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "fake-hardware has no RAID clean steps", fakeironic.Options{})
	name, w := ironic.Name("host"), workspace(t, "")
	node := func(raid string, more ...string) string {
		return providerBlock(ironic) + nodeBlock(name, append(more, `bmc = { address = "redfish://127.0.0.1:1" }`, "clean = true", "raid_config = jsonencode("+raid+")")...)
	}
	const mirror, build = `{ softwareRAIDVolumes = [{ level = "1" }] }`, "raid.delete_configuration deploy.erase_devices_metadata raid.create_configuration"
	reportedApply(w, node("null"))
	reportedApply(w, node(mirror, biosSetting("Turbo", "On")))
	holds(t, ironic.Node(name), fields{"raid_interface": "agent"})
	reportedApply(w, node(mirror, biosSetting("Turbo", "Off")))
	plansNothing(t, w)
	reportedApply(w, node(`{ softwareRAIDVolumes = [] }`)).shows(t, nodePlans("update"), wipeWarning(name, "cleaned"))
	holds(t, ironic.Node(name), fields{"raid_config": "{}"})
	equal(t, "clean steps", strings.Join(requestedCleanSteps(ironic, name), " "),
		build+" bios.apply_configuration bios.apply_configuration raid.delete_configuration deploy.erase_devices_metadata")

	report := reportedApply(w, node(`{ hardwareRAIDVolumes = [{ level = "5", sizeGibibytes = 900 }, { level = "1", sizeGibibytes = 100, rootVolume = true }] }`))
	mentions(t, report.warnings, "The root volume is left to a guess")
	holds(t, ironic.Node(name), fields{"raid_interface": "redfish"})
	plansNothing(t, w)
}

func TestNoRAIDHasNothingToClear(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name, w := ironic.Name("host"), workspace(t, "")
	reportedApply(w, providerBlock(ironic)+nodeBlock(name, fakeHardware, `raid_interface = "no-raid"`, "clean = true",
		`raid_config = jsonencode({ hardwareRAIDVolumes = [] })`)).shows(t, nodePlans("create"))
	receivedVerbs(t, ironic, name, "manage")
	plansNothing(t, w)
}
