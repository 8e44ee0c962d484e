package acceptance_test

import (
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

func (h *bootedHost) hasPinnedItsRootDisk() {
	h.t.Helper()
	node := h.ironic.Node("host")
	holds(h.t, node, fields{"instance_info.root_device.serial": "s== " + strings.ToUpper(node.Text("uuid")[:8]) + "-sda"})
}

func TestFirstInspectionPinsTheRootDiskAndCostsNoBoot(t *testing.T) {
	for label, test := range map[string]struct {
		node  string
		verbs []string
	}{
		"only enrolled": {"", []string{"manage", "inspect", "provide", "active"}},
		"available":     {"available = true", []string{"manage", "inspect", "provide", "active"}},
		"never cleaned": {"available = true\n  automated_clean = false", []string{"manage", "provide", "manage", "inspect", "provide", "active"}},
	} {
		t.Run(label, func(t *testing.T) {
			h := newBootedHost(t, "redfish-virtualmedia")
			apply(h.configure(test.node+"\n  properties = { memory_mb = 4096 }\n  boot_mode = \"UEFI\"", h.deployment("1.qcow2")))
			receivedVerbs(t, h.ironic, "host", test.verbs...)
			h.hasPinnedItsRootDisk()
			h.hasBooted(2)
			holds(t, h.ironic.Node("host"), fields{"properties.memory_mb": "4096"})
			plansNothing(t, h.w)
		})
	}
}

func TestFirstInspectionIsLeftOutWhereItWouldPinNothing(t *testing.T) {
	for label, node := range map[string]string{
		"the disk is named": `root_device_hints = { serial_number = "x" }`,
		"no inspection":     `inspect_interface = "no-inspect"`,
	} {
		t.Run(label, func(t *testing.T) {
			h := newBootedHost(t, "ipmi")
			apply(h.configure(node+"\n  "+`ports = [{ address = "`+h.ironic.MAC(0)+`" }]`, h.deployment("1.qcow2")))
			receivedVerbs(t, h.ironic, "host", "manage", "provide", "active")
		})
	}
}

func TestFirstInspectionThatFailsErasesNothingAndIsTriedAgain(t *testing.T) {
	h := newBootedHost(t, "ipmi")
	h.ironic.Fake.FailStep(fakeironic.StepFault{Node: "host", Step: fakeironic.StepInspect, Message: "no answer", Times: 1})
	mentions(t, applyFails(t, h.configure("", h.deployment("1.qcow2"))), "inspection", "no answer")
	receivedVerbs(t, h.ironic, "host", "manage", "inspect")
	apply(h.w)
	h.hasPinnedItsRootDisk()
	plansNothing(t, h.w)
}

func TestFirstInspectionDoesNotBootAHostThatNothingErases(t *testing.T) {
	h := newBootedHost(t, "ipmi")
	apply(h.configure("available = true\n  automated_clean = false"))
	receivedVerbs(t, h.ironic, "host", "manage", "provide")
	h.hasBooted(0)
}
