package acceptance_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestSecureBootIsTurnedOnByTheNextDeploy(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.node = providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware, "available = true", `boot_mode = "UEFISecureBoot"`)
	reportedApply(h.w, h.config()).shows(t, nodePlans("update"))
	mentions(t, h.w.Run("plan"), "No changes", h.name+" runs without secure boot")

	h.image = strings.Replace(ownImage(h.images, "next.qcow2"), "{", `{ capabilities = "boot_option:local",`, 1)
	reportedApply(h.w, h.config())
	holds(t, h.ironic.Node(h.name), fields{"instance_info.capabilities": `{"boot_option":"local","secure_boot":"true"}`})
	omits(t, "the plan", h.w.Run("plan", "-detailed-exitcode"), "host "+h.name, "Host "+h.name)
}

func TestRetiredHostKeepsRunningAndIsNotDeployedAgain(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	node := func(arguments ...string) string {
		return providerBlock(h.ironic) + nodeBlock(h.name, append(arguments, fakeHardware, "available = true")...)
	}
	h.node = node("retired = true", `retired_reason = "old"`)
	mentions(t, refusedPlan(t, h.w, h.config(reimagesInPlace, `user_data = "new"`)), h.name+" would not come back", "retired")
	// Ironic does rebuild a retired node.
	equal(t, "wipes", reportedPlan(h.w, h.config(`user_data = "new"`)).wipes, []string{wipeWarning(h.name, "rebuilt")})
	reportedApply(h.w, h.config()).shows(t, nodePlans("update"))
	reportedApply(h.w, h.node)
	holds(t, h.ironic.Node(h.name), fields{"provision_state": "manageable", "retired_reason": "old"})
	plansNothing(t, h.w)

	reportedApply(h.w, node()).shows(t, nodePlans("update"), wipeWarning(h.name, "cleaned"))
	holds(t, h.ironic.Node(h.name), fields{"provision_state": "available", "retired": "false", "retired_reason": ""})
	reportedApply(h.w, node("retired = true")).shows(t, nodePlans("update"))
	h.receivedSince("deleted", "provide", "manage")
	plansNothing(t, h.w)
}

func TestHintThatNoDiskMatchesIsSaidBeforeTheDiskIsTouched(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "fake-hardware finds no disks", fakeironic.Options{RichInspection: true})
	name, image := ironic.Name("host"), ownImage(emptyCache(t), "os.qcow2")
	config := func(device string, deployment ...string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, "inspect = true", "root_device_hints = { "+text("device_name", device)+" }") +
			deploymentBlock(append(deployment, image)...)
	}
	w := workspace(t, config("/dev/nvme0n1"))
	mentions(t, applyFails(t, w), name+" was not deployed", "/dev/nvme0n1", "model Fake SSD, name /dev/sda", "size 4000")
	equal(t, "disk events", ironic.Fake.DiskEvents(), nil)
	reportedApply(w, config("/dev/sda"))
	mentions(t, refusedPlan(t, w, config("/dev/sdc", `user_data = "new"`)), "It keeps running", "no disk matches")
	receivedVerbs(t, ironic, name, "manage", "inspect", "provide", "active")
}

func TestRebuildGoesToTheDiskOfTheDeploy(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "fake-hardware finds no disks", fakeironic.Options{RichInspection: true})
	name, image := ironic.Name("host"), ownImage(emptyCache(t), "os.qcow2")
	config := func(hints, userData string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, "inspect = true", "root_device_hints = "+hints) + deploymentBlock(image, text("user_data", userData))
	}
	const eitherDisk = `{ vendor = "Fake" }`
	w := workspace(t, config("null", "first"))
	apply(w)
	serial := strings.ToUpper(ironic.Node(name).Text("uuid")[:8]) + "-sda"
	pinned := fields{"instance_info.root_device.serial": "s== " + serial}
	holds(t, ironic.Node(name), pinned)
	plansNothing(t, w)
	reportedApply(w, config(eitherDisk, "second"))
	holds(t, ironic.Node(name), pinned)

	// An earlier release left no pin.
	ironic.Call(http.MethodPatch, "/v1/nodes/"+name, []testbed.Object{{"op": "remove", "path": "/instance_info/root_device"}})
	mentions(t, refusedPlan(t, w, config(eitherDisk, "third")), "It keeps running", "could write a data disk", serial, "root_device_hints")
	reportedApply(w, config("{ "+text("serial_number", serial)+" }", "third"))
	receivedVerbs(t, ironic, name, "manage", "inspect", "provide", "active", "rebuild", "rebuild")
	plansNothing(t, w)
}

func TestRebuildDropsARegistrysToken(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t), `on_change = "rebuild"`)
	h.ironic.Set(h.name, "/instance_info/image_request_authorization_secret", "Bearer token")
	h.image = ownImage(h.images, "next.qcow2")
	reportedApply(h.w, h.config(`on_change = "rebuild"`))
	holds(t, h.ironic.Node(h.name), fields{"instance_info.image_request_authorization_secret": ""})
	h.receivedSince("rebuild")
}

func TestPowerTargetOfARunningHostIsAnnounced(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	for target, fate := range map[string]string{"rebooting": "rebooted", "soft power off": "powered off"} {
		h.node = providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware, "available = true", text("target_power_state", target))
		mentions(t, reportedPlan(h.w, h.config()).warnings, "Host "+h.name+" will be "+fate)
	}
}

const firstVIF, secondVIF = "0b1e4c0e-0000-4000-8000-000000000001", "0b1e4c0e-0000-4000-8000-000000000002"

func TestVIFsLiveAsLongAsTheDeployment(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs Neutron", fakeironic.Options{})
	name, image := ironic.Name("host"), ownImage(emptyCache(t), "os.qcow2")
	config := func(arguments ...string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, `network_interface = "neutron"`, `ports = [{ address = "`+ironic.MAC(0)+`" }]`) +
			deploymentBlock(append(arguments, image)...)
	}
	vifs := func(ids ...string) string { return `vifs = ["` + strings.Join(ids, `", "`) + `"]` }
	attached := func(want string) {
		t.Helper()
		equal(t, "VIFs", ironic.Call(http.MethodGet, "/v1/nodes/"+name+"/vifs", nil).Text("vifs"), want)
	}
	w := workspace(t, config(vifs(firstVIF, secondVIF)))
	mentions(t, applyFails(t, w), "not enough free physical ports")
	attached("[]")

	ironic.Inject(testbed.Fault{Method: http.MethodPost, PathSuffix: "/vifs", LoseReply: true, Times: 1})
	reportedApply(w, config(vifs(strings.ToUpper(firstVIF))))
	plansNothing(t, w)
	mentions(t, reportedApply(w, config(vifs(secondVIF))).warnings, name+" loses a network", firstVIF)
	attached(`[{"id":"` + secondVIF + `"}]`)

	ironic.Call(http.MethodDelete, "/v1/nodes/"+name+"/vifs/"+secondVIF, nil)
	reportedApply(w, config(vifs(secondVIF))).shows(t, deploymentPlans("update"))
	mentions(t, refusedPlan(t, w, config(reimagesInPlace, `user_data = "new"`)), "an undeploy detaches its VIFs", secondVIF)
	reportedApply(w, config(vifs(secondVIF), reimagesInPlace, `user_data = "new"`))
	attached(`[{"id":"` + secondVIF + `"}]`)
	receivedVerbs(t, ironic, name, "manage", "provide", "active", "deleted", "active")
}

func TestVIFsNeedANetworkInterfaceThatKeepsThem(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.w.Write("main.tf", h.config(`vifs = ["`+firstVIF+`"]`))
	mentions(t, applyFails(t, h.w), h.name, "keeps no VIF")
}

func TestSchemeThatIronicHasRemovedFailsAtOnce(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs other drivers, and an Ironic from after 29", fakeironic.Options{MaxVersion: "1.113"})
	ironic.Inject(testbed.Fault{PathSuffix: "/drivers", Status: http.StatusOK, Body: `{"drivers": [{"name": "idrac", "enabled_power_interfaces": ["idrac-redfish"]}]}`})
	for scheme, instead := range map[string]string{"idrac": "idrac-redfish", "ibmc": "redfish", "ilo5": "ilo5-redfish", "irmc": "redfish"} {
		w := workspace(t, providerBlock(ironic)+nodeBlock("host", `bmc = { address = "`+scheme+`://127.0.0.1:1" }`))
		mentions(t, applyFails(t, w), "cannot reach a BMC by "+scheme+"://", "the scheme "+instead)
	}
	equal(t, "lists of drivers", len(ironic.RequestsTo(http.MethodGet, "/drivers")), 4)
	equal(t, "writes", ironic.Writes(), nil)
}
