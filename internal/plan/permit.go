package plan

import (
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Effect is the worst that a verb does to a host.
type Effect int

// The effects.
const (
	Unclassified Effect = iota
	Harmless
	Reboots // Or cuts the power.
	WritesDisk
)

// EffectOf classifies a verb. skipsCleaning says that the node has automated_clean = false.
func EffectOf(verb ironic.Verb, skipsCleaning bool) Effect {
	switch verb {
	case ironic.VerbManage, ironic.VerbAdopt:
		return Harmless
	case ironic.VerbProvide:
		if skipsCleaning {
			return Harmless
		}
		return WritesDisk
	case ironic.VerbClean, ironic.VerbDeploy, ironic.VerbRebuild, ironic.VerbUndeploy, ironic.VerbService:
		return WritesDisk
	case ironic.VerbInspect, ironic.VerbAbort, ironic.VerbRescue, ironic.VerbUnrescue,
		ironic.VerbPowerOn, ironic.VerbPowerOff, ironic.VerbReboot, ironic.VerbSoftPowerOff, ironic.VerbSoftReboot:
		return Reboots
	default:
		return Unclassified
	}
}

// SkipsCleaning reports whether a node has automated_clean = false. Otherwise Ironic may erase its disks.
func SkipsCleaning(node *ironic.Node) bool {
	return node.AutomatedClean != nil && !*node.AutomatedClean
}

// Target is the machine that a plan was about.
type Target struct {
	// Node is a UUID or a name.
	Node string
	// BMC is checked if it is known.
	BMC hardware.BMCLocation
	// SeenAt, if set, is the provision_updated_at of the only system that may be undeployed or rebuilt.
	SeenAt string
}

// Permit allows some verbs on one machine. The zero value allows only harmless ones.
type Permit struct {
	target Target
	verbs  []ironic.Verb
	// needsNoTurn lets a running host be undeployed outside a turn. See WithoutTurn.
	needsNoTurn bool
	// sparesDisks limits servicing to the steps that are known to write no disk.
	sparesDisks bool
}

var (
	undeployVerbs = []ironic.Verb{ironic.VerbUndeploy, ironic.VerbAbort, ironic.VerbProvide}
	deployVerbs   = []ironic.Verb{ironic.VerbProvide, ironic.VerbDeploy}

	actionVerbs = map[DiskAction][]ironic.Verb{
		Clean:   {ironic.VerbClean, ironic.VerbProvide},
		Deploy:  deployVerbs,
		Rebuild: {ironic.VerbRebuild},
		Reimage: slices.Concat(undeployVerbs, deployVerbs),
	}
)

// permit is where every permit comes from.
func (p Policy) permit(target Target, verbs ...ironic.Verb) Permit {
	return Permit{target: target, verbs: slices.DeleteFunc(slices.Clone(verbs), func(verb ironic.Verb) bool {
		return !p.AllowWipe && EffectOf(verb, false) == WritesDisk
	})}
}

// PermitAction is for a deployment with this disk_action in its plan.
func (p Policy) PermitAction(target Target, action DiskAction) Permit {
	return p.permit(target, p.verbsOf(action)...)
}

// verbsOf adds an inspection where an idle host may be erased, because that finds the root disk to pin.
func (p Policy) verbsOf(action DiskAction) []ironic.Verb {
	verbs := actionVerbs[action]
	if p.AllowWipe && slices.Contains(verbs, ironic.VerbProvide) {
		return append(slices.Clone(verbs), ironic.VerbInspect)
	}
	return verbs
}

// PermitUndeploy is for a deployment's destroy, which may also try a failed or silent cleaning again.
func (p Policy) PermitUndeploy(target Target) Permit { return p.permit(target, undeployVerbs...) }

// PermitNode is for a node with this disk_action and this work in its plan. power may be empty.
func (p Policy) PermitNode(target Target, action DiskAction, work Work, power ironic.Verb) Permit {
	verbs := append([]ironic.Verb{power}, p.verbsOf(action)...)
	if work.Inspect {
		verbs = append(verbs, ironic.VerbInspect)
	}
	if work.Service {
		return p.permit(target, verbs...).withSparingService()
	}
	return p.permit(target, verbs...)
}

func (p Permit) withSparingService() Permit {
	p.verbs, p.sparesDisks = append(p.verbs, ironic.VerbService), true
	return p
}

// PermitRemoval is for a node's destroy, which may stop the node's own inspection or cleaning.
func (p Policy) PermitRemoval(target Target, undeploys bool) Permit {
	if undeploys {
		return p.permit(target, undeployVerbs...)
	}
	return p.permit(target, ironic.VerbAbort)
}

// PermitOperation is for an action.
func (p Policy) PermitOperation(node string, operation Operation) Permit {
	if operation.Verb == ironic.VerbService && (!p.AllowWipe || operation.diskCause() == "") {
		return p.permit(Target{Node: node}).withSparingService()
	}
	return p.permit(Target{Node: node}, operation.Verb)
}

// WithoutTurn returns a permit that also allows an undeploy outside a turn. It is for a host that has no named group, or
// whose whole group is destroyed.
func (p Permit) WithoutTurn() Permit {
	p.needsNoTurn = true
	return p
}

// NeedsTurn reports whether a verb may be sent to a running host only in that host's turn.
func (p Permit) NeedsTurn(verb ironic.Verb) bool {
	return verb != ironic.VerbPowerOn && EffectOf(verb, false) != Harmless && (!p.needsNoTurn || verb != ironic.VerbUndeploy)
}

// Enrolled binds the permit of a node's create to the record that it made or resumed.
func (p Permit) Enrolled(uuid string) Permit {
	if p.target.Node == "" {
		p.target.Node = uuid
	}
	return p
}

// Used returns the permit for the verbs that follow one which Ironic has accepted. That verb has changed
// provision_updated_at, so SeenAt is no longer compared.
func (p Permit) Used() Permit {
	p.target.SeenAt = ""
	return p
}

var outcomes = map[ironic.Verb]string{
	ironic.VerbProvide: "cleaned", ironic.VerbClean: "cleaned", ironic.VerbDeploy: "imaged",
	ironic.VerbRebuild: "rebuilt", ironic.VerbUndeploy: "undeployed", ironic.VerbInspect: "inspected", ironic.VerbService: "serviced",
}

// Refusal returns why a verb may not be sent to a node in this status, or "" if it may.
func (p Permit) Refusal(node *ironic.Node, status ironic.Status, verb ironic.Verb) string {
	const untouched = ", so the host was left as it is"
	effect, bmc := EffectOf(verb, SkipsCleaning(node)), hardware.LocateBMC(node.DriverInfo().Text)
	switch target := p.target; {
	case effect == Harmless:
		return ""
	case effect == Unclassified:
		return fmt.Sprintf("the provider does not know what %q does to a host"+untouched+". This is a bug in the provider", verb)
	case !slices.Contains(p.verbs, verb) && outcomes[verb] == "":
		return fmt.Sprintf("the plan did not call for %q"+untouched+". Plan again", verb)
	case !slices.Contains(p.verbs, verb):
		return "the plan did not show that it would be " + outcomes[verb] + untouched + ". Plan again"
	case target.Node == "" || (target.Node != node.UUID && target.Node != node.Name):
		return "the plan was about node " + target.Node + untouched + ". Plan again"
	case target.BMC.Differs(bmc):
		return fmt.Sprintf("the plan was about the machine at BMC %s, and the node now has BMC %s"+untouched+". Plan again", target.BMC, bmc)
	case (verb == ironic.VerbUndeploy || verb == ironic.VerbRebuild) && target.SeenAt != "" && target.SeenAt != status.StateChangedAt:
		return "its state has changed since the plan was made and it may run another system" + untouched + ". Plan again, with a refresh"
	default:
		return ""
	}
}

// StepRefusal is Refusal for the steps that a verb carries.
func (p Permit) StepRefusal(transition ironic.Transition) string {
	if writers := DiskWriters(StepsOf(transition.Steps)); transition.Verb == ironic.VerbService && p.sparesDisks && writers != "" {
		return writers + " can write a disk, which the plan or allow_wipe = false forbids, so the host was left as it is"
	}
	return ""
}
