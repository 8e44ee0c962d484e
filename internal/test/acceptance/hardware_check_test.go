package acceptance_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const listsNoBIOS = "fake-hardware lists no BIOS settings of its own"

var dellBIOS = fakeironic.Options{BIOS: []map[string]any{
	{"name": "LogicalProc", "value": "Enabled", "attribute_type": "Enumeration", "allowable_values": []string{"Enabled", "Disabled"}},
	{"name": "SysMemSize", "value": "64 GB", "attribute_type": "String", "read_only": true},
}}

func TestBIOSMistakesAreFoundBeforeAReboot(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, listsNoBIOS, dellBIOS)
	config := func(settings string) string {
		return providerBlock(ironic) + nodeBlock("host", fakeHardware, `bios_interface = "redfish"`, "service_when_deployed = true", settings) +
			deploymentBlock(ownImage(emptyCache(t), "os.qcow2"), `on_change = "ignore"`)
	}
	w := workspace(t, config(biosSetting("LogicalProcs", "Disabled")))
	mentions(t, applyFails(t, w), `did you mean "LogicalProc"?`)
	receivedVerbs(t, ironic, "host", "manage")
	reportedApply(w, config(biosSetting("LogicalProc", "Disabled")))

	mentions(t, refusedPlan(t, w, config(biosSetting("LogicalProc", "Off"))), "cannot be given its bios_settings", `"Enabled", "Disabled"`)
	for _, settings := range []string{biosSetting("SetupPasword", "hunter2"), `bios_settings = jsonencode([{ nane = "SetupPassword", value = "hunter2" }])`} {
		w.Write("main.tf", config(settings))
		omits(t, "the refusal", fails(t, w, "plan"), "hunter2")
	}
	receivedVerbs(t, ironic, "host", "manage", "clean", "provide", "active")

	w.Write("main.tf", config(biosSetting("SysMemSize", "1 TB")))
	mentions(t, applyFails(t, w), "may be read-only", `SysMemSize is still "64 GB"`)
	mentions(t, w.Run("plan"), "servicing applies bios_settings")
	reportedApply(w, config(biosSetting("LogicalProc", "Disabled")))
	equal(t, "state", ironic.Node("host").Text("provision_state"), "active")
}

func TestBIOSMistakeThatCountsAsAppliedIsOnlyWarnedOf(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "clean = true", biosSetting("LogicalProcs", "Disabled")))
	apply(w)
	ironic.Inject(testbed.Fault{PathSuffix: "/bios", Status: http.StatusOK, Body: `{"bios": [{"name": "LogicalProc", "value": "Enabled"}]}`})
	mentions(t, w.Run("plan", "-detailed-exitcode"), "lacks some of its bios_settings", `"LogicalProc"?`)
	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, name)
}

func TestRAIDThatCannotBeBuiltFailsThePlan(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "fake-hardware has no RAID clean steps", fakeironic.Options{RichInspection: true})
	node := func(raid string) string {
		return providerBlock(ironic) + nodeBlock("host", `bmc = { address = "redfish://127.0.0.1:1" }`, "clean = true", "inspect = true", "raid_config = jsonencode("+raid+")")
	}
	w := workspace(t, "")
	mentions(t, refusedPlan(t, w, node(`{ hardwareRAIDVolumes = [{ level = 1, sizeGibibytes = 9 }], softwareRAIDVolumes = [{ level = 1 }] }`)), "cannot be given its raid_config", "Keep one list")
	mentions(t, refusedPlan(t, w, node(`{ hardwareRAIDVolumes = [{ level = 1 }] }`)), "hardwareRAIDVolumes[0]", "Set sizeGibibytes")
	reportedApply(w, node("null"))

	const mirror = `{ softwareRAIDVolumes = [{ level = 1, rootVolume = true, physicalDisks = [{ deviceName = "/dev/sda" }, { deviceName = "/dev/sdb" }] }] }`
	mentions(t, refusedPlan(t, w, node(strings.Replace(mirror, "sdb", "sdz", 1))), "physicalDisks[1]: no disk is left", "name /dev/sdb")
	equal(t, "disk events", ironic.Fake.DiskEvents(), nil)
	reportedApply(w, node(mirror))
	holds(t, ironic.Node("host").Object("raid_config").Objects("logical_disks")[0], fields{"is_root_volume": "true"})
}

func TestFirmwareOfANetworkCardIsRefusedByAnOlderIronic(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	const files = `[{ component = "nic:1", url = "http://127.0.0.1:1/nic.bin" }]`
	name := ironic.Name("host")
	mentions(t, refusedPlan(t, workspace(t, ""), providerBlock(ironic)+nodeBlock(name, fakeHardware, "firmware = "+files)), "nic:1 needs Ironic 31")

	w := powerActionWorkspace(t, ironic)
	ironic.Enrol(name)
	mentions(t, fails(t, w, operate(w, "clean", name, `steps = [{ interface = "firmware", step = "update", args = { settings = `+files+` } }]`)...), "nic:1 needs Ironic 31")
	receivedVerbs(t, ironic, name)
}

func TestWWNFromALabelReachesIronicAsTheAgentSpellsIt(t *testing.T) {
	t.Parallel()
	const label, spelt = "5000C500AABBCC01", "<or> 0x5000c500aabbcc01 <or> eui.5000c500aabbcc01"
	for _, argument := range []string{"root_device", "root_device_hints"} {
		t.Run(argument, func(t *testing.T) {
			t.Parallel()
			h := newRunningHost(t, testbed.New(t))
			h.node = providerBlock(h.ironic) + nodeBlock(h.name, fakeHardware, "available = true", argument+" = { "+text("wwn", label)+" }")
			reportedApply(h.w, h.config())
			plansNothing(t, h.w)

			h.ironic.Set(h.name, "/properties/root_device/wwn", label) // As an earlier release sent it.
			reportedApply(h.w, h.config()).shows(t, nodePlans("update"))
			holds(t, h.ironic.Node(h.name), fields{"properties.root_device.wwn": spelt})
			h.receivedSince()
		})
	}
}
