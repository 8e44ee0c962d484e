package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// bootedHost is a host with no MAC in its configuration, on an Ironic with the bootstrap host's settings.
type bootedHost struct {
	t      *testing.T
	ironic *testbed.Ironic
	images *testbed.Images
	w      *testbed.Workspace
	scheme string
}

func newBootedHost(t *testing.T, scheme string) *bootedHost {
	t.Helper()
	t.Parallel()
	ironic := testbed.FakeOnly(t, "fake-hardware boots no agent", fakeironic.Options{Bootstrap: true, RichInspection: true})
	return &bootedHost{t: t, ironic: ironic, images: filledCache(t), w: workspace(t, ""), scheme: scheme}
}

// configure writes the node, and then the blocks in rest.
func (h *bootedHost) configure(arguments string, rest ...string) *testbed.Workspace {
	config := providerBlock(h.ironic, bootstrapHost(h.images), text("cache_token", cacheServerToken)) +
		nodeBlock("host", `bmc = { address = "`+h.scheme+`://127.0.0.1", username = "admin", password = "x" }`, arguments)
	for _, more := range rest {
		config += more
	}
	h.w.Write("main.tf", config)
	return h.w
}

func (h *bootedHost) deployment(image string, arguments ...string) string {
	return deploymentBlock(append(arguments, ownImage(h.images, image))...)
}

func (h *bootedHost) hasBooted(want int) {
	h.t.Helper()
	equal(h.t, "boots", h.ironic.Fake.Boots("host"), want)
	holds(h.t, h.ironic.Node("host"), fields{"driver_info.fast_track": ""})
}

func (h *bootedHost) powerRequests() int {
	return len(h.ironic.RequestsTo(http.MethodPut, "/states/power"))
}

const inspected = "inspect = true\n  available = true\n  "

func TestFastTrackBootsTheAgentOnceForEachSystem(t *testing.T) {
	for _, scheme := range []string{"ipmi", "redfish-virtualmedia"} {
		t.Run(scheme, func(t *testing.T) {
			h := newBootedHost(t, scheme)
			apply(h.configure(inspected, h.deployment("1.qcow2")))
			h.hasBooted(2)
			plansNothing(t, h.w)

			// Ironic would take the running system for the agent of the recent inspection.
			apply(h.configure(inspected, h.deployment("2.qcow2")))
			h.hasBooted(4)
			apply(h.configure(inspected, h.deployment("3.qcow2", `on_change = "reimage"`)))
			h.hasBooted(6)
			equal(t, "power requests", h.powerRequests(), 0)

			h.w.Run("destroy", "-auto-approve")
			equal(t, "power requests", h.powerRequests(), 1)
			equal(t, "ports", len(h.ironic.Call(http.MethodGet, "/v1/ports", nil).Objects("ports")), 0)
		})
	}
}

func TestFastTrackDeployWithNoCleaningWaitsForTheHeartbeat(t *testing.T) {
	h := newBootedHost(t, "redfish-virtualmedia")
	apply(h.configure(inspected+"automated_clean = false", h.deployment("1.qcow2")))
	h.hasBooted(2)
}

func TestFastTrackDoesNotUseAnAgentFromBeforeAChange(t *testing.T) {
	for label, test := range map[string]struct {
		scheme, change string
		boots          int
	}{
		"description":    {"redfish-virtualmedia", `description = "x"`, 2},
		"boot mode":      {"redfish-virtualmedia", `boot_mode = "legacy"`, 3},
		"kernel line":    {"redfish-virtualmedia", `driver_info = { kernel_append_params = "console=ttyS1" }`, 3},
		"boot interface": {"redfish", "", 3},
	} {
		t.Run(label, func(t *testing.T) {
			h := newBootedHost(t, "redfish-virtualmedia")
			apply(h.configure(inspected))
			h.scheme = test.scheme
			apply(h.configure(inspected + test.change))
			equal(t, "power requests", h.powerRequests(), 0)
			apply(h.configure(inspected+test.change+"\n  owner = \"x\"", h.deployment("1.qcow2")))
			h.hasBooted(test.boots)
		})
	}
}

func TestFastTrackRetriesAFailedDeployWithANewAgent(t *testing.T) {
	h := newBootedHost(t, "ipmi")
	h.ironic.Fake.FailStep(fakeironic.StepFault{Node: "host", Step: fakeironic.StepDeploy, Message: "no disk", Times: 1})
	apply(h.configure(inspected, h.deployment("1.qcow2", "retries = 1")))
	h.hasBooted(3)
}

func TestFastTrackAfterRedfishInspectionOfAHostThatIsOn(t *testing.T) {
	h := newBootedHost(t, "redfish")
	const byBMC = "inspect_interface = \"redfish\"\n  root_device_hints = { serial_number = \"unknown-to-the-bmc\" }\n  "
	apply(h.configure(byBMC+"inspect = true", block(`data "ironic_inventory" "host"`, "uuid = ironic_node.host.id"),
		block(`output "disk"`, "value = data.ironic_inventory.host.disks[0]")))
	h.hasBooted(0)
	mentions(t, h.w.Run("output", "-json", "disk"), `"size_gigabytes":480`, `"rotational":null`)

	h.ironic.Fake.FindPoweredOn("host")
	apply(h.configure(byBMC+inspected, h.deployment("1.qcow2")))
	h.hasBooted(2)
}

func TestFastTrackDestroyLeavesOnAHostThatRunsNoAgent(t *testing.T) {
	h := newBootedHost(t, "redfish")
	apply(h.configure("manage = true"))
	h.ironic.Fake.FindPoweredOn("host")
	h.w.Run("destroy", "-auto-approve")
	equal(t, "power requests", h.powerRequests(), 0)
}

func TestAgentBootNeedsAPortOrAnInspection(t *testing.T) {
	h := newBootedHost(t, "ipmi")
	const namedDisk = "\n  root_device_hints = { serial_number = \"x\" }"
	mentions(t, applyFails(t, h.configure("available = true"+namedDisk)), "it has no port", "Set inspect = true")
	h.hasBooted(0)
	apply(h.configure(inspected + namedDisk))
	h.hasBooted(1)
}

func TestAgentBootOfARunningHostNeedsAPort(t *testing.T) {
	h := newBootedHost(t, "redfish-virtualmedia")
	apply(h.configure(inspected, h.deployment("1.qcow2")))
	// A host that is adopted after Ironic has lost its database has none either.
	found := h.ironic.Ports("host")[0]
	h.ironic.Call(http.MethodDelete, "/v1/ports/"+found.Text("uuid"), nil)
	mentions(t, applyFails(t, h.configure(inspected, h.deployment("2.qcow2"))), "it has no port", "Give its MAC address")
	h.hasBooted(2)

	apply(h.configure(inspected+`ports = [{ address = "`+found.Text("address")+`" }]`, h.deployment("2.qcow2")))
	h.hasBooted(4)
}

func TestAgentBootFindsThePortsBeforeACleaning(t *testing.T) {
	h := newBootedHost(t, "redfish")
	apply(h.configure(inspected + "clean = true\n  " + `bios_settings = jsonencode([{ name = "Turbo", value = "on" }])`))
	receivedVerbs(t, h.ironic, "host", "manage", "inspect", "clean", "inspect", "provide")
	plansNothing(t, h.w)
}

func TestAgentBootUnderSecureBoot(t *testing.T) {
	h := newBootedHost(t, "redfish-virtualmedia")
	apply(h.configure("manage = true"))
	h.ironic.Fake.FindSecureBootOn("host")
	mentions(t, applyFails(t, h.configure(inspected)), "its secure boot is on", `Set boot_mode = "UEFISecureBoot"`)
	h.hasBooted(0)

	apply(h.configure(inspected+`boot_mode = "UEFI"`, h.deployment("1.qcow2")))
	h.hasBooted(2)

	h.ironic.Fake.FindSecureBootOn("host")
	mentions(t, applyFails(t, h.configure(inspected+`boot_mode = "UEFI"`, h.deployment("2.qcow2"))), "baremetal node secure boot off host")
	h.hasBooted(2)
}

func TestAgentBootIsNotSpentOnDellRAIDThatWouldFail(t *testing.T) {
	h := newBootedHost(t, "idrac-virtualmedia")
	const raid = "clean = true\n  " + `raid_config = jsonencode({ hardwareRAIDVolumes = [{ level = "1", sizeGibibytes = 100 }] })` + "\n  " + `ports = [{ address = "52:54:00:ab:cd:00" }]`
	mentions(t, applyFails(t, h.configure(raid)), "sushy-oem-idrac", "redfish-virtualmedia://")
	h.hasBooted(0)

	h.scheme = "redfish-virtualmedia"
	apply(h.configure(raid))
	receivedVerbs(t, h.ironic, "host", "manage", "clean")
}
