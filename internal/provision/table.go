package provision

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Goal is where a node should get to.
type Goal string

// The goals. Error messages put each text after "cannot".
const (
	Settle   Goal = "wait for the running step" // Any state in which nothing runs.
	Manage   Goal = "verify the BMC"
	Withdraw Goal = "make the node manageable" // Unlike Manage, also from "available".
	Inspect  Goal = "inspect"
	Clean    Goal = "clean"
	Provide  Goal = "make the node available"
	Adopt    Goal = "adopt"
	Deploy   Goal = "deploy"
	Rebuild  Goal = "rebuild"
	Undeploy Goal = "undeploy"
	Service  Goal = "service"
	Rescue   Goal = "rescue"
	Unrescue Goal = "unrescue"
	Remove   Goal = "delete the node" // Any state in which Ironic deletes it.
)

// Kind is what an instruction asks for.
type Kind int

// The kinds of instruction.
const (
	Done           Kind = iota
	Wait                // Ironic is at work.
	Send                // Send Instruction.Verb.
	EndMaintenance      // The maintenance is a leftover, not an operator's choice.
	Failed              // Ironic tried Instruction.Verb, and last_error says why it failed.
	Refuse              // Instruction.Reason says why nothing may be tried.
)

// Instruction is one cell of the table.
type Instruction struct {
	Kind   Kind
	Verb   ironic.Verb
	Reason string
}

// GoalVerbs gives the verb that takes a node the last step to a goal.
var GoalVerbs = map[Goal]ironic.Verb{
	Inspect:  ironic.VerbInspect,
	Clean:    ironic.VerbClean,
	Provide:  ironic.VerbProvide,
	Adopt:    ironic.VerbAdopt,
	Deploy:   ironic.VerbDeploy,
	Rebuild:  ironic.VerbRebuild,
	Service:  ironic.VerbService,
	Rescue:   ironic.VerbRescue,
	Unrescue: ironic.VerbUnrescue,
}

// Next returns the next step towards a goal. last is the verb that this run
// most recently sent or saw running: it tells a failure to report from an
// earlier one to try again, and "inspected" from "not yet inspected".
func Next(node ironic.Status, goal Goal, last ironic.Verb) Instruction {
	step := nextByState(node, goal, last)
	if !node.Maintenance || goal == Remove {
		return step
	}
	switch {
	case step.Kind == Send && isLeftover(node):
		return Instruction{Kind: EndMaintenance}
	case step.Kind == Send:
		return Refusal("it is in maintenance (%s); take it out of maintenance first", cmp.Or(node.MaintenanceReason, "no reason given"))
	case step.Kind == Wait && awaitsAgent(node.State) && node.Fault != faultCleaning && node.Fault != faultServicing:
		return Refusal("it is in maintenance (%s), so Ironic ignores its agent; take it out of maintenance first", cmp.Or(node.MaintenanceReason, "no reason given"))
	default:
		return step
	}
}

func nextByState(node ironic.Status, goal Goal, last ironic.Verb) Instruction {
	state := node.State
	switch {
	case state == ironic.CleanHold || state == ironic.DeployHold || state == ironic.ServiceHold:
		return Refusal("a hold step has paused it; send it \"unhold\" or \"abort\" first")
	case goal == Undeploy:
		return towardsUndeployed(node, last)
	case goal == Remove:
		return towardsRemovable(node, last)
	case goal == Deploy || goal == Rebuild:
		return towardsActive(node, goal, last)
	case goal == Service || goal == Rescue || goal == Unrescue:
		return onRunningHost(node, goal, last)
	case goal == Settle && node.Running() != "":
		return Instruction{Kind: Wait}
	case goal == Settle:
		return Instruction{Kind: Done}
	case state.Deployed():
		return AmidDeployment(node, goal)
	default:
		return towardsPrepared(node, goal, last)
	}
}

// AmidDeployment handles the goals that come before a deployment.
func AmidDeployment(node ironic.Status, goal Goal) Instruction {
	switch {
	case goal == Adopt && node.State == ironic.Adopting:
		return Instruction{Kind: Wait}
	case goal == Adopt || goal == Manage:
		return Instruction{Kind: Done}
	default:
		return Refusal("it has been deployed since the plan was made, and was left as it is; plan again")
	}
}

func towardsPrepared(node ironic.Status, goal Goal, last ironic.Verb) Instruction {
	verb := GoalVerbs[goal]
	switch node.State {
	case ironic.Enroll:
		return once(ironic.VerbManage, last)
	case ironic.Manageable:
		if goal == Manage || goal == Withdraw || (last == verb && (goal == Inspect || goal == Clean)) {
			return Instruction{Kind: Done}
		}
		return once(verb, last)
	case ironic.Available:
		if goal == Manage || goal == Provide {
			return Instruction{Kind: Done}
		}
		return once(ironic.VerbManage, last)
	case ironic.InspectFailed, ironic.CleanFailed, ironic.AdoptFailed:
		if last != "" {
			return Instruction{Kind: Failed, Verb: last}
		}
		return Instruction{Kind: Send, Verb: ironic.VerbManage}
	default:
		return Instruction{Kind: Wait}
	}
}

func towardsActive(node ironic.Status, goal Goal, last ironic.Verb) Instruction {
	verb := GoalVerbs[goal]
	switch state := node.State; {
	case state == ironic.Deploying || state == ironic.DeployWait:
		return Instruction{Kind: Wait}
	case state == ironic.DeployFailed && last != "":
		return Instruction{Kind: Failed, Verb: verb}
	case state == ironic.Active && (goal == Deploy || last != ""):
		return Instruction{Kind: Done}
	case last != "":
		return Refusal("someone else moved it to another state meanwhile")
	case state == ironic.DeployFailed,
		state == ironic.Available && goal == Deploy,
		(state == ironic.Active || state == ironic.TeardownFailed) && goal == Rebuild:
		return Instruction{Kind: Send, Verb: verb}
	case state == ironic.TeardownFailed:
		return Refusal(plan.TeardownFailed)
	default:
		return Refusal("Ironic does not allow that in this state")
	}
}

// hostWork gives, for each goal that keeps a host's system, the states that it starts from, ends in and fails in.
var hostWork = map[Goal]struct {
	from         []ironic.State
	done, failed ironic.State
}{
	Service:  {[]ironic.State{ironic.Active, ironic.ServiceFailed}, ironic.Active, ironic.ServiceFailed},
	Rescue:   {[]ironic.State{ironic.Active, ironic.Rescue, ironic.RescueFailed, ironic.UnrescueFailed, ironic.ServiceFailed}, ironic.Rescue, ironic.RescueFailed},
	Unrescue: {[]ironic.State{ironic.Rescue, ironic.RescueFailed, ironic.UnrescueFailed}, ironic.Active, ironic.UnrescueFailed},
}

func onRunningHost(node ironic.Status, goal Goal, last ironic.Verb) Instruction {
	switch work, verb := hostWork[goal], GoalVerbs[goal]; {
	case node.Running() == verb:
		return Instruction{Kind: Wait}
	case last == verb && node.State == work.done:
		return Instruction{Kind: Done}
	case last == verb && node.State == work.failed:
		return Instruction{Kind: Failed, Verb: verb}
	case last != "":
		return Refusal("someone else moved it to another state meanwhile")
	case slices.Contains(work.from, node.State):
		return Instruction{Kind: Send, Verb: verb}
	default:
		return NeedsState(work.from)
	}
}

// NeedsState refuses work that starts only from the given states.
func NeedsState(states []ironic.State) Instruction {
	quoted := make([]string, len(states))
	for i, state := range states {
		quoted[i] = strconv.Quote(string(state))
	}
	return Refusal("that needs the state %s", strings.Join(quoted, " or "))
}

func towardsUndeployed(node ironic.Status, last ironic.Verb) Instruction {
	switch node.State {
	case ironic.Active, ironic.DeployFailed, ironic.DeployWait, ironic.TeardownFailed,
		ironic.Rescue, ironic.RescueWait, ironic.RescueFailed, ironic.UnrescueFailed,
		ironic.ServiceWait, ironic.ServiceFailed:
		if last == ironic.VerbUndeploy && node.State != ironic.TeardownFailed {
			return Refusal("someone else has deployed it again meanwhile")
		}
		return once(ironic.VerbUndeploy, last)
	case ironic.Deploying, ironic.Adopting, ironic.Rescuing, ironic.Unrescuing, ironic.Servicing,
		ironic.Deleting, ironic.Cleaning, ironic.CleanWait:
		return Instruction{Kind: Wait}
	case ironic.CleanFailed:
		if last != "" {
			return Instruction{Kind: Failed, Verb: ironic.VerbClean}
		}
		if node.AwaitsErasure() {
			return Instruction{Kind: Send, Verb: ironic.VerbManage}
		}
	case ironic.Manageable:
		if last == ironic.VerbManage || last == ironic.VerbProvide || (last == "" && node.AwaitsErasure()) {
			return once(ironic.VerbProvide, last)
		}
	default:
	}
	if node.State.Deployed() {
		return Refusal("the provider does not know this state")
	}
	return Instruction{Kind: Done}
}

func towardsRemovable(node ironic.Status, last ironic.Verb) Instruction {
	switch state := node.State; {
	case state == ironic.TeardownFailed:
		return Refusal(plan.TeardownFailed)
	case state.Deployed():
		return Refusal("it is deployed. Destroy its deployment first, or set on_destroy to \"unregister\" or \"forget\" and apply, which keeps the host running")
	case state == ironic.CleanWait || state == ironic.InspectWait:
		// The agent may never call back. A step that cannot be aborted ends first.
		if last == ironic.VerbAbort {
			return Instruction{Kind: Wait}
		}
		return Instruction{Kind: Send, Verb: ironic.VerbAbort}
	case node.Running() != "":
		return Instruction{Kind: Wait}
	case (state == ironic.CleanFailed || state == ironic.InspectFailed) && !node.Maintenance:
		return once(ironic.VerbManage, last)
	default:
		return Instruction{Kind: Done}
	}
}

// once sends a verb, unless the node has just fallen back here from that verb.
func once(verb, last ironic.Verb) Instruction {
	if verb == last {
		return Instruction{Kind: Failed, Verb: verb}
	}
	return Instruction{Kind: Send, Verb: verb}
}

// Refusal is the instruction not to try anything, with the reason.
func Refusal(format string, args ...any) Instruction {
	return Instruction{Kind: Refuse, Reason: fmt.Sprintf(format, args...)}
}

// Observed returns the last verb for Next, after a wait in the node's state.
func Observed(node ironic.Status, goal Goal, last ironic.Verb) ironic.Verb {
	switch running := node.Running(); {
	case goal == Undeploy && !node.State.Deployed():
		return ironic.VerbUndeploy // Whatever is deployed from now on is someone else's.
	case last == "" && running != ironic.VerbClean && running != ironic.VerbService && running != ironic.VerbRescue: // Someone else's cleaning, servicing or rescue may have other steps or another password, so it is not taken for ours.
		return running
	default:
		return last
	}
}

func awaitsAgent(state ironic.State) bool {
	return state == ironic.CleanWait || state == ironic.DeployWait || state == ironic.RescueWait || state == ironic.ServiceWait
}
