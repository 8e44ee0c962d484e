package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func TestPermitsAllowOnlyTheirOwnVerbs(t *testing.T) {
	node, target := &ironic.Node{}, Target{Node: "uuid"}
	node.UUID = "uuid"
	allowed := func(permit Permit) string {
		verbs := []string{"abort", "active", "clean", "deleted", "inspect", "power off", "provide", "rebooting", "rebuild", "service", "unhold"}
		return strings.Join(slices.DeleteFunc(verbs, func(verb string) bool { return permit.Refusal(node, node.Status, ironic.Verb(verb)) != "" }), ", ")
	}
	for name, row := range map[string]struct {
		permit       func(Policy) Permit
		open, locked string
	}{
		"no permit":                     {func(Policy) Permit { return Permit{} }, "", ""},
		"none":                          {func(p Policy) Permit { return p.PermitAction(target, None) }, "", ""},
		"undecided":                     {func(p Policy) Permit { return p.PermitAction(target, Undecided) }, "", ""},
		"deploy":                        {func(p Policy) Permit { return p.PermitAction(target, Deploy) }, "active, inspect, provide", ""},
		"rebuild":                       {func(p Policy) Permit { return p.PermitAction(target, Rebuild) }, "rebuild", ""},
		"reimage":                       {func(p Policy) Permit { return p.PermitAction(target, Reimage) }, "abort, active, deleted, inspect, provide", "abort"},
		"undeploy":                      {func(p Policy) Permit { return p.PermitUndeploy(target) }, "abort, deleted, provide", "abort"},
		"a node":                        {func(p Policy) Permit { return p.PermitNode(target, Clean, Work{Inspect: true}, "") }, "clean, inspect, provide", "inspect"},
		"a removal":                     {func(p Policy) Permit { return p.PermitRemoval(target, false) }, "abort", "abort"},
		"power":                         {func(p Policy) Permit { return p.PermitOperation("uuid", Operation{Verb: ironic.VerbReboot}) }, "rebooting", "rebooting"},
		"a verb that is not classified": {func(p Policy) Permit { return p.PermitOperation("uuid", Operation{Verb: "unhold"}) }, "", ""},
		"a serviced node":               {func(p Policy) Permit { return p.PermitNode(target, None, Work{Service: true}, "") }, "service", "service"},
		"the clean action":              {func(p Policy) Permit { return p.PermitOperation("uuid", Operation{Verb: ironic.VerbClean}) }, "clean", ""},
	} {
		if open, locked := allowed(row.permit(wipesAllowed)), allowed(row.permit(Policy{})); open != row.open || locked != row.locked {
			t.Errorf("%s allows %q, and %q under allow_wipe = false", name, open, locked)
		}
	}
}

func TestPermitIsForOneMachineAndOneSystem(t *testing.T) {
	node := &ironic.Node{}
	node.Fields = ironic.Document{"driver_info": map[string]any{"ipmi_address": "bmc-h"}}
	node.UUID, node.Name, node.StateChangedAt = "uuid", "h", "monday"
	for want, target := range map[string]Target{
		"":                             {Node: "h", BMC: hardware.BMCLocation{Host: "bmc-h"}, SeenAt: "monday"},
		"was about node other":         {Node: "other"},
		"the machine at BMC bmc-other": {Node: "uuid", BMC: hardware.BMCLocation{Host: "bmc-other"}},
		"may run another system":       {Node: "uuid", SeenAt: "sunday"},
	} {
		got := wipesAllowed.PermitUndeploy(target).Refusal(node, node.Status, ironic.VerbUndeploy)
		if !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestServicingWritesADiskOnlyIfThePlanSaidThatItMay(t *testing.T) {
	bios, raid := hardware.Step{Interface: "bios", Step: "apply_configuration"}, hardware.Step{Interface: "raid", Step: "delete_configuration"}
	writes := ironic.Transition{Verb: ironic.VerbService, Steps: StepDocuments([]hardware.Step{bios, raid})}
	spares := ironic.Transition{Verb: ironic.VerbService, Steps: StepDocuments([]hardware.Step{bios, {Interface: "power", Step: "reboot"}})}
	for name, row := range map[string]struct {
		operation    Operation
		mayWrite     bool
		open, locked string
	}{
		"BIOS alone":    {Operation{Steps: []hardware.Step{bios}}, false, "Host h will be rebooted", "Host h will be rebooted"},
		"RAID":          {Operation{Steps: []hardware.Step{bios, raid}}, true, "Host h will be serviced on its disks", "Plan would touch the disks of host h"},
		"a vendor's":    {Operation{Steps: []hardware.Step{{Interface: "vendor", Step: "send_raw"}}}, true, "Host h will be serviced on its disks", "Plan would touch the disks of host h"},
		"a runbook":     {Operation{Runbook: "CUSTOM_A"}, true, "Host h may be serviced on its disks", "Apply may fail for host h"},
		"unknown steps": {Operation{Unknown: true}, true, "Host h may be serviced on its disks", "Apply may fail for host h"},
	} {
		row.operation.Verb = ironic.VerbService
		for policy, want := range map[Policy]string{wipesAllowed: row.open, {}: row.locked} {
			permit, notices := policy.PermitOperation("uuid", row.operation), policy.Operate(Site{Label: "h"}, row.operation)
			if (permit.StepRefusal(writes) == "") != (row.mayWrite && policy.AllowWipe) || permit.StepRefusal(spares) != "" || notices[len(notices)-1].Summary != want {
				t.Errorf("%s under %+v: got %+v and %+v", name, policy, permit, notices)
			}
		}
	}
	if wipesAllowed.PermitNode(Target{}, Clean, Work{Service: true}, "").StepRefusal(writes) == "" {
		t.Error("a node's servicing may write a disk")
	}
}
