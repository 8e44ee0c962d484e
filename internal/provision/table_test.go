package provision

import (
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// accepts lists the verbs that Ironic takes in each state, of those that the provider sends.
var accepts = map[ironic.State][]ironic.Verb{
	ironic.Enroll:         {"manage"},
	ironic.Manageable:     {"provide", "clean", "inspect", "adopt"},
	ironic.Available:      {"active", "manage"},
	ironic.Active:         {"deleted", "rebuild", "service", "rescue"},
	ironic.Rescue:         {"deleted", "rescue", "unrescue"},
	ironic.TeardownFailed: {"deleted", "rebuild"},
	ironic.CleanWait:      {"abort"},
	ironic.InspectWait:    {"abort"},
	ironic.DeployWait:     {"deleted"},
	ironic.RescueWait:     {"deleted", "abort"},
	ironic.ServiceWait:    {"deleted", "abort"},
	ironic.CleanFailed:    {"manage"},
	ironic.InspectFailed:  {"manage", "inspect"},
	ironic.AdoptFailed:    {"manage", "adopt"},
	ironic.DeployFailed:   {"active", "rebuild", "deleted"},
	ironic.RescueFailed:   {"deleted", "rescue", "unrescue"},
	ironic.UnrescueFailed: {"deleted", "rescue", "unrescue"},
	ironic.ServiceFailed:  {"deleted", "service", "rescue"},

	ironic.Verifying: nil, ironic.Cleaning: nil, ironic.Inspecting: nil, ironic.Deploying: nil, ironic.Deleting: nil,
	ironic.Adopting: nil, ironic.Rescuing: nil, ironic.Unrescuing: nil, ironic.Servicing: nil,
	ironic.CleanHold: nil, ironic.DeployHold: nil, ironic.ServiceHold: nil,
	"a state of a later Ironic": nil,
}

func TestEveryCellOfTheTableIsSafe(t *testing.T) {
	goals := []Goal{Settle, Manage, Withdraw, Inspect, Clean, Provide, Adopt, Deploy, Rebuild, Undeploy, Remove, Service, Rescue, Unrescue}
	lasts := []ironic.Verb{"", "manage", "inspect", "clean", "provide", "adopt", "active", "rebuild", "deleted", "abort", "service", "rescue", "unrescue"}
	for state, verbs := range accepts {
		for _, goal := range goals {
			for _, last := range lasts {
				for _, maintenance := range []bool{false, true} {
					node := ironic.Status{State: state, Maintenance: maintenance}
					if fault := faultOf(node, verbs, goal, last); fault != "" {
						t.Errorf("%q, maintenance %t, goal %q, after %q: %s", state, maintenance, goal, last, fault)
					}
				}
			}
		}
	}
}

func faultOf(node ironic.Status, accepted []ironic.Verb, goal Goal, last ironic.Verb) string {
	step := Next(node, goal, last)
	sends := step.Kind == Send
	mayWipe := goal == Undeploy || goal == Rebuild || (goal == Deploy && node.State == ironic.DeployFailed)
	switch {
	case sends && !slices.Contains(accepted, step.Verb):
		return "Ironic refuses " + string(step.Verb)
	case sends && node.State.Deployed() && !mayWipe && (hostWork[goal].done == "" || step.Verb != GoalVerbs[goal]):
		return "a deployed host is sent " + string(step.Verb)
	case sends && step.Verb == last:
		return "the verb is repeated"
	case sends && node.Maintenance && goal != Remove:
		return "an operator's maintenance is ignored"
	case step.Kind == Wait && node.Running() == "":
		return "it waits although nothing runs"
	case step.Kind == Done && (goal == Deploy || goal == Rebuild) && node.State != ironic.Active:
		return "success is not true"
	case step.Kind == Done && goal == Provide && node.State != ironic.Available:
		return "success is not true"
	case step.Kind == Done && (goal == Undeploy || goal == Remove) && node.State.Deployed():
		return "success is not true"
	case step.Kind == Done && hostWork[goal].done != "" && (node.State != hostWork[goal].done || last != GoalVerbs[goal]):
		return "success is not true"
	case step.Kind == Refuse && step.Reason == "":
		return "a refusal has no reason"
	default:
		return ""
	}
}

func TestAFailureIsReportedOnlyToTheRunThatSawItHappen(t *testing.T) {
	for _, row := range []struct {
		state       ironic.State
		goal        Goal
		verb, retry ironic.Verb
	}{
		{ironic.Enroll, Provide, "manage", "manage"},
		{ironic.InspectFailed, Inspect, "inspect", "manage"},
		{ironic.CleanFailed, Clean, "clean", "manage"},
		{ironic.CleanFailed, Provide, "provide", "manage"},
		{ironic.AdoptFailed, Adopt, "adopt", "manage"},
		{ironic.DeployFailed, Deploy, "active", "active"},
		{ironic.DeployFailed, Rebuild, "rebuild", "rebuild"},
		{ironic.TeardownFailed, Undeploy, "deleted", "deleted"},
		{ironic.ServiceFailed, Service, "service", "service"},
		{ironic.RescueFailed, Rescue, "rescue", "rescue"},
		{ironic.UnrescueFailed, Unrescue, "unrescue", "unrescue"},
	} {
		node := ironic.Status{State: row.state}
		if got := Next(node, row.goal, row.verb); got != (Instruction{Kind: Failed, Verb: row.verb}) {
			t.Errorf("%q after %q: got %+v, want its failure", row.state, row.verb, got)
		}
		if got := Next(node, row.goal, ""); got != (Instruction{Kind: Send, Verb: row.retry}) {
			t.Errorf("%q at the start of a run: got %+v, want %q", row.state, got, row.retry)
		}
	}
}

func TestOnlyLeftoverMaintenanceIsEnded(t *testing.T) {
	for name, row := range map[string]struct {
		node ironic.Status
		want Kind
	}{
		"after a failed cleaning": {ironic.Status{State: ironic.CleanFailed, Fault: faultCleaning}, EndMaintenance},
		"left by a killed run":    {ironic.Status{State: ironic.Manageable, MaintenanceReason: marker.MaintenanceReason}, EndMaintenance},
		"by an operator":          {ironic.Status{State: ironic.Manageable, MaintenanceReason: "new disk"}, Refuse},
		"for a dead BMC":          {ironic.Status{State: ironic.Manageable, Fault: "power failure"}, Refuse},
		"stalling the agent":      {ironic.Status{State: ironic.CleanWait}, Refuse},
	} {
		row.node.Maintenance = true
		if got := Next(row.node, Provide, "").Kind; got != row.want {
			t.Errorf("maintenance %s: got action %d, want %d", name, got, row.want)
		}
	}
}

func TestAHostDeployedAfterItsCleaningIsNotUndeployed(t *testing.T) {
	for _, target := range []ironic.State{ironic.Available, ironic.Manageable} {
		last := Observed(ironic.Status{State: ironic.CleanWait, Target: target}, Undeploy, "")
		if got := Next(ironic.Status{State: ironic.Active}, Undeploy, last); got.Kind != Refuse {
			t.Errorf("after cleaning towards %q: got %+v", target, got)
		}
	}
}

func TestUndeployEndsOnlyOnceTheDisksAreErased(t *testing.T) {
	for name, row := range map[string]struct {
		node ironic.Status
		last ironic.Verb
		want Instruction
	}{
		"its cleaning failed in an earlier run": {ironic.Status{State: ironic.CleanFailed, Target: ironic.Available}, "", Instruction{Kind: Send, Verb: "manage"}},
		"it has been taken back":                {ironic.Status{State: ironic.Manageable}, "manage", Instruction{Kind: Send, Verb: "provide"}},
		"a run was killed just then":            {ironic.Status{State: ironic.Manageable, LastError: "frozen"}, "", Instruction{Kind: Send, Verb: "provide"}},
		"the cleaning failed again":             {ironic.Status{State: ironic.CleanFailed, Target: ironic.Available}, "provide", Instruction{Kind: Failed, Verb: "clean"}},
		"a manual cleaning failed since":        {ironic.Status{State: ironic.CleanFailed, Target: ironic.Manageable}, "", Instruction{Kind: Done}},
		"it is erased":                          {ironic.Status{State: ironic.Available}, "provide", Instruction{Kind: Done}},
	} {
		if got := Next(row.node, Undeploy, row.last); got != row.want {
			t.Errorf("%s: got %+v, want %+v", name, got, row.want)
		}
	}
}
