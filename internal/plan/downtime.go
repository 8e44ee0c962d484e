package plan

import (
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// UndecidedDowntime is a downtime that depends on a value which is not known until apply.
const UndecidedDowntime marker.Reason = "undecided"

// ReasonOf returns the reason of the turn that a verb needs, for the verbs that take a host down and keep its system.
func ReasonOf(verb ironic.Verb) marker.Reason {
	return map[ironic.Verb]marker.Reason{
		ironic.VerbService: marker.ToService, ironic.VerbRescue: marker.ToRescue,
		ironic.VerbReboot: marker.ToReboot, ironic.VerbSoftReboot: marker.ToReboot,
		ironic.VerbPowerOff: marker.ToPowerOff, ironic.VerbSoftPowerOff: marker.ToPowerOff,
	}[verb]
}

// UnfinishedTurn returns the reason of a turn that an "active" host began and did not finish, or "". Its ready and its
// rollout.after are then still to run. If the turn was meant to leave the host down but the host runs, the reason is
// ToDeploy, so that rollout.after brings it back into service as it would a new host.
func UnfinishedTurn(node *ironic.Node) marker.Reason {
	switch reason := marker.OfRollout(node).Turn; {
	case reason == "" || node.State != ironic.Active:
		return ""
	case !node.RunsItsSystem():
		return marker.ToPowerOff
	case reason.LeavesDown():
		return marker.ToDeploy
	default:
		return reason
	}
}

// LacksHooks returns the message for a node or an action that may not take a host down, because only the host's
// deployment has its hooks or its check.
func LacksHooks(stored marker.Membership) string {
	const cure = "Do by hand what is needed before and after, and set skip_hooks = true"
	switch {
	case stored.Hooks == marker.HasHooks:
		return "Its deployment has rollout.before or rollout.after, which only that deployment can run. " + cure +
			". Or change bios_settings, firmware or target_power_state on its node, in a plan that has the deployment too"
	case stored.Group != "" && stored.Hooks == "":
		return "It joined group " + stored.Group + " under an earlier release, which did not record whether it has hooks. " +
			"Apply any change to its ready or rollout, which records that. Or do by hand what is needed before and after, and set skip_hooks = true"
	default:
		return "Its deployment's ready needs a command, a secret or a certificate, which only that deployment has. " +
			"Set skip_hooks = true to go on without waiting for the host to be ready"
	}
}
