package acceptance_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func portsArgument(macs ...string) string {
	var ports []string
	for _, mac := range macs {
		ports = append(ports, "{ "+text("address", mac)+" }")
	}
	return "ports = [" + strings.Join(ports, ", ") + "]"
}

func macsOf(ironic *testbed.Ironic, node string) []string {
	var macs []string
	for _, port := range ironic.Ports(node) {
		macs = append(macs, port.Text("address"))
	}
	slices.Sort(macs)
	return macs
}

func TestNodeUpdatesInPlaceAndRemovesOnlyWhatItSet(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name, renamed := ironic.Name("host"), ironic.Name("renamed")
	provider := providerBlock(ironic)
	run(t, resource.TestCase{
		Steps: []resource.TestStep{{
			Config: provider + nodeBlock(name, fakeHardware, portsArgument(ironic.MAC(1), ironic.MAC(2)),
				`driver_info = { kept = "1", dropped = "2" }`,
				`properties  = { cpu_arch = "x86_64", local_gb = "50" }`,
				`extra       = { rack = "r1", place = jsonencode({ row = 4 }) }`,
				`root_device = { name = "/dev/sda" }`,
				`boot_mode   = "legacy"`),
			Check: then(func() {
				holds(t, ironic.Node(name), fields{
					"provision_state": "enroll", "driver_info.dropped": "2", "properties.local_gb": "50", "extra.place.row": "4",
					"properties.root_device.name": "/dev/sda", "properties.capabilities": "boot_mode:bios",
				})
			}),
		}, {
			PreConfig: func() { ironic.Set(name, "/extra/theirs", "kept") },
			Config: provider + nodeBlock(renamed, fakeHardware, portsArgument(ironic.MAC(2), ironic.MAC(3)),
				`driver_info    = { kept = "changed" }`,
				`properties     = { cpu_arch = "aarch64" }`,
				`raid_interface = "no-raid"`),
			ConfigPlanChecks: plans("ironic_node.host", plancheck.ResourceActionUpdate),
			Check: then(func() {
				holds(t, ironic.Node(renamed), fields{
					"driver_info.kept": "changed", "driver_info.dropped": "",
					"properties.cpu_arch": "aarch64", "properties.local_gb": "",
					"properties.root_device": "", "properties.capabilities": "",
					"extra.rack": "", "extra.place": "", "extra.theirs": "kept",
					"raid_interface": "no-raid",
				})
				equal(t, "ports", macsOf(ironic, renamed), []string{ironic.MAC(2), ironic.MAC(3)})
				receivedVerbs(t, ironic, name)
			}),
		}},
		CheckDestroy: then(func() { nodesAreGone(t, ironic, name, renamed) }),
	})
}

func TestKeyChangedByHandIsPutBack(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, `extra = { rack = "r1" }`))
	apply(w)

	ironic.Set(name, "/extra/rack", "r9")
	equal(t, "planned changes", w.Changes(), map[string]string{"ironic_node.host": "update"})
	apply(w)
	holds(t, ironic.Node(name), fields{"extra.rack": "r1"})
}

func TestLifecycleFlagsAreMinimums(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	step := func(flags, state string, verbs ...string) resource.TestStep {
		return resource.TestStep{
			Config:            providerBlock(ironic) + nodeBlock(name, fakeHardware, flags),
			ConfigStateChecks: []statecheck.StateCheck{stateHas("ironic_node.host", "provision_state", state)},
			Check:             then(func() { receivedVerbs(t, ironic, name, verbs...) }),
		}
	}
	runSteps(t,
		step("manage = true", "manageable", "manage"),
		step("inspect = true\navailable = true", "available", "manage", "inspect", "provide"),
		step("manage = true", "available", "manage", "inspect", "provide"),
	)
}

func TestSecondNameTakesMACsInAnySpelling(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	runSteps(t, resource.TestStep{
		Config: providerBlock(ironic) + block(`resource "ironic_node_v1" "host"`, text("name", name), fakeHardware,
			fmt.Sprintf(`ports = [{ address = %q, pxe_enabled = "true" }, { address = %q, pxe_enabled = false }]`,
				strings.ToUpper(ironic.MAC(1)), strings.ReplaceAll(ironic.MAC(2), ":", "-"))),
		Check: then(func() {
			pxe := fields{}
			for _, port := range ironic.Ports(name) {
				pxe[port.Text("address")] = port.Text("pxe_enabled")
			}
			equal(t, "pxe_enabled by MAC", pxe, fields{ironic.MAC(1): "true", ironic.MAC(2): "false"})
		}),
	})
}

func TestWhatInspectionAddsIsNoDiffAndSurvivesAnUpdate(t *testing.T) {
	t.Parallel()
	t.Run("added by hand", func(t *testing.T) {
		t.Parallel()
		ironic := testbed.New(t)
		checkFindingsSurvive(t, ironic, func(node string) {
			ironic.Set(node, "/properties/memory_mb", 65536)
			ironic.Set(node, "/properties/capabilities", "cpu_vt:true,boot_mode:uefi")
			ironic.AddPort(node, ironic.MAC(9))
		})
	})
	t.Run("added by Ironic", func(t *testing.T) {
		t.Parallel()
		ironic := testbed.FakeOnly(t, "the real Ironic's fake hardware finds nothing at inspection", fakeironic.Options{RichInspection: true})
		checkFindingsSurvive(t, ironic, func(string) {})
	})
}

func checkFindingsSurvive(t *testing.T, ironic *testbed.Ironic, addFindings func(node string)) {
	t.Helper()
	name := ironic.Name("host")
	config := func(localGB, bootMode string) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, "inspect = true", portsArgument(ironic.MAC(1)),
			"properties = { "+text("local_gb", localGB)+" }", text("boot_mode", bootMode))
	}
	w := workspace(t, config("50", "UEFI"))
	apply(w)
	addFindings(name)
	plansNothing(t, w)
	inspected, macs := ironic.Node(name), macsOf(ironic, name)
	holds(t, inspected, fields{"properties.memory_mb": "65536", "properties.local_gb": "50"})
	equal(t, "number of ports", len(macs), 2)

	w.Write("main.tf", config("60", "legacy"))
	apply(w)
	plansNothing(t, w)
	updated := ironic.Node(name)
	capabilities := func(node testbed.Object) []string {
		return slices.Sorted(strings.SplitSeq(node.Text("properties", "capabilities"), ","))
	}
	want := capabilities(inspected)
	want[max(0, slices.Index(want, "boot_mode:uefi"))] = "boot_mode:bios"
	equal(t, "capabilities", capabilities(updated), want)
	equal[any](t, "memory_mb", updated.Get("properties", "memory_mb"), 65536.0)
	holds(t, updated, fields{"properties.local_gb": "60"})
	equal(t, "ports", macsOf(ironic, name), macs)
	receivedVerbs(t, ironic, name, "manage", "inspect")
}

func TestBMCAddressSuppliesDriverInterfacesAndDriverInfo(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	// These nodes stay in enroll, where Ironic does not call the BMC.
	wanted := map[string]fields{
		"ipmi://[::1]:6230?privilegelevel=OPERATOR": {
			"driver": "ipmi", "boot_interface": "ipxe", "raid_interface": "no-raid", "driver_info.ipmi_username": "admin",
			"driver_info.ipmi_address": "::1", "driver_info.ipmi_port": "6230", "driver_info.ipmi_priv_level": "OPERATOR",
		},
		"redfish://127.0.0.1/redfish/v1/": {
			"driver": "redfish", "boot_interface": "ipxe", "driver_info.redfish_verify_ca": "false",
			"driver_info.redfish_address": "https://127.0.0.1", "driver_info.redfish_system_id": "",
		},
		"redfish-virtualmedia+http://[::1]:8000/redfish/v1/Systems/7": {
			"driver": "redfish", "boot_interface": "redfish-virtual-media",
			"driver_info.redfish_address": "http://[::1]:8000", "driver_info.redfish_system_id": "/redfish/v1/Systems/7",
		},
	}
	config, names := providerBlock(ironic), map[string]string{}
	for address := range wanted {
		names[address] = ironic.Name(fmt.Sprint("host-", len(names)))
		config += block(fmt.Sprintf(`resource "ironic_node" %q`, names[address]), text("name", names[address]),
			block("bmc =", text("address", address), `username = "admin"`, `password = "bmc-secret"`, "disable_certificate_verification = true"))
	}

	runSteps(t, resource.TestStep{
		Config: config,
		Check: then(func() {
			for address, want := range wanted {
				holds(t, ironic.Node(names[address]), want)
			}
		}),
	})
}

func TestDuplicateNamesTheNodeThatHasIt(t *testing.T) {
	t.Parallel()
	for _, duplicate := range []string{"name", "MAC"} {
		t.Run(duplicate, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			theirs := ironic.Name("theirs")
			uuid := ironic.Enrol(theirs, ironic.MAC(1))
			before := ironic.Node(uuid)
			name, mac, holder := theirs, ironic.MAC(2), uuid
			if duplicate == "MAC" {
				name, mac, holder = ironic.Name("ours"), ironic.MAC(1), theirs
			}
			w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, portsArgument(mac), "manage = true"))

			mentions(t, applyFails(t, w), map[string]string{"name": "Unable to create node", "MAC": "Ironic already has"}[duplicate], holder)
			refused := slices.DeleteFunc(ironic.Writes(), func(r testbed.Request) bool { return r.Status != http.StatusConflict })
			if len(refused) > 1 {
				t.Errorf("the duplicate was sent %d times", len(refused))
			}
			w.Run("destroy", "-auto-approve")
			equal(t, "their node", ironic.Node(uuid), before)
			equal(t, "their ports", macsOf(ironic, uuid), []string{ironic.MAC(1)})
		})
	}
}
