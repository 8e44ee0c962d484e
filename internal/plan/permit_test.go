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
		verbs := []string{"abort", "active", "clean", "deleted", "inspect", "power off", "provide", "rebooting", "rebuild", "service"}
		return strings.Join(slices.DeleteFunc(verbs, func(verb string) bool { return permit.Refusal(node, node.Status, ironic.Verb(verb)) != "" }), ", ")
	}
	for name, row := range map[string]struct {
		permit       func(Policy) Permit
		open, locked string
	}{
		"no permit":                     {func(Policy) Permit { return Permit{} }, "", ""},
		"none":                          {func(p Policy) Permit { return p.PermitAction(target, None) }, "", ""},
		"undecided":                     {func(p Policy) Permit { return p.PermitAction(target, Undecided) }, "", ""},
		"deploy":                        {func(p Policy) Permit { return p.PermitAction(target, Deploy) }, "active, provide", ""},
		"rebuild":                       {func(p Policy) Permit { return p.PermitAction(target, Rebuild) }, "rebuild", ""},
		"reimage":                       {func(p Policy) Permit { return p.PermitAction(target, Reimage) }, "abort, active, deleted, provide", "abort"},
		"undeploy":                      {func(p Policy) Permit { return p.PermitUndeploy(target) }, "abort, deleted, provide", "abort"},
		"a node":                        {func(p Policy) Permit { return p.PermitNode(target, Clean, true, "") }, "clean, inspect, provide", "inspect"},
		"a removal":                     {func(p Policy) Permit { return p.PermitRemoval(target, false) }, "abort", "abort"},
		"power":                         {func(p Policy) Permit { return p.PermitPower("uuid", ironic.VerbReboot) }, "rebooting", "rebooting"},
		"a verb that is not classified": {func(p Policy) Permit { return p.PermitPower("uuid", "service") }, "", ""},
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
