package plan

import (
	"cmp"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Destroy returns the warnings and errors for a deployment that leaves the configuration.
func (p Policy) Destroy(have Deployed) (notices Notices) {
	const cause = "its deployment is destroyed"
	switch {
	case have.Lost == Unexplained && !have.Forgets:
		refuseLost(&notices, have.Label())
	case have.Lost != "" && !have.Forgets:
		notices.Warn("Host "+have.Label()+" is only removed from state", "Ironic no longer knows that it runs, so it is neither undeployed nor cleaned.")
	case !have.IsUndeployedOnDestroy():
	case have.Outdated():
		refuseOutdated(&notices, have)
	case have.TearingDown:
		p.announce(&notices, None, wipe{host: have.Label(), outcome: "cleaned", cause: "the cleaning after its undeploy has not succeeded yet", cost: losesAllDisks})
	default:
		p.announce(&notices, None, wipe{host: have.Label(), outcome: "undeployed", cause: cause, cost: undeployCost(have.SkipsCleaning)})
		if have.Protected {
			refuseProtected(&notices, have, cause)
		}
	}
	return notices
}

// Way is how a destroy takes its host down.
type Way int

// The ways.
const (
	// InTurn is for a member of a named group in which others stay.
	InTurn Way = iota
	// WithoutTurn is for a host that has no named group, or whose whole group is destroyed.
	WithoutTurn
	// Replaced is for a host whose deployment is created again on another node. It takes a turn, but fails if there is no
	// room, because Terraform runs this destroy before anything that could make room.
	Replaced
	// ComesBack is for a host that the create half deploys again. The destroy only hands it on, or finishes its undeploy.
	ComesBack
)

// Removal is what a deployment's destroy does.
type Removal struct {
	Way    Way
	HandOn marker.HandOn
}

// Destruction is what a destroy knows of the plan that it is part of.
type Destruction struct {
	// Replaced says that a create follows the destroy. Seen says that the plan of that create knew which deployment it
	// replaces, which it may not for a tainted one.
	Replaced, Seen bool
	// SameNode says that the create is on the same node, and HandOn is from its plan.
	SameNode bool
	HandOn   marker.HandOn
	// GroupEnds says that no member of the host's group stays.
	GroupEnds bool
}

// Remove decides what a destroy does, and repeats the errors of its plan. Before
// 1.3, Terraform does not show the plan of a destroy to the provider.
func (p Policy) Remove(have Deployed, d Destruction) (removal Removal, refusals Notices) {
	refusals = slices.DeleteFunc(p.Destroy(have), func(notice Notice) bool { return !notice.Error })
	mayServe := have.State.Deployed() && have.State != ironic.DeployFailed && have.State != ironic.TeardownFailed
	switch {
	case d.Replaced && !d.Seen && mayServe && !have.Forgets:
		refusals.Fail("", "Host "+have.Label()+" was not undeployed",
			"Its deployment is tainted, and the plan could not tell which host that concerns: it had no refresh, or node_uuid has changed or was not known. "+
				"Run \"terraform untaint\" on the deployment, and plan again with a refresh and with -replace.")
	case d.Replaced && d.SameNode:
		removal = Removal{Way: ComesBack, HandOn: d.HandOn}
	case d.Replaced:
		removal.Way = Replaced
	case have.GroupName() == "" || d.GroupEnds:
		removal.Way = WithoutTurn
	}
	return removal, refusals
}

// GroupName is the host's named group, or "". The state of an imported deployment lacks it.
func (d Deployed) GroupName() string { return cmp.Or(d.Rollout.Group, d.Group) }

// IsUndeployedOnDestroy is false where a destroy only removes the resource from state.
func (d Deployed) IsUndeployedOnDestroy() bool { return !d.Forgets && !d.Taken && d.Lost == "" }

// checkReplaced warns of what a replacement does to the old host. It also refuses what the destroy half would get wrong,
// since Terraform gives that half only the old settings.
func (p Policy) checkReplaced(notices *Notices, have Deployed, want Settings, outcome, cause string) {
	switch {
	case have.Taken:
		return
	case have.Lost == Unexplained || have.Lost == Deleted:
		refuseLost(notices, have.Label())
		return
	case have.Lost != "":
		refuseChangeWhileLost(notices, have, cause)
		return
	}
	cost := reimageCost(have.SkipsCleaning)
	if outcome == "undeployed" {
		cost = undeployCost(have.SkipsCleaning)
	}
	p.announce(notices, None, wipe{host: have.Label(), outcome: outcome, cause: cause, cost: cost})
	switch {
	case have.Outdated():
		refuseOutdated(notices, have)
	case have.Forgets != want.Forgets || want.isUnknown("on_destroy"):
		notices.Fail("on_destroy", "Cannot change on_destroy within a replacement",
			"The deployment of host %s is replaced, because %s, and its destroy would follow the old on_destroy. Apply the change of on_destroy first.", have.Label(), cause)
	case have.Forgets && have.Runs():
		refuseForgotten(notices, have, cause)
	case have.Protected:
		refuseProtected(notices, have, cause)
	}
}

func undeployCost(skipsCleaning bool) string {
	if skipsCleaning {
		return "It is powered off. Its disks are not cleaned, since its node has automated_clean = false."
	}
	return losesAllDisks + " Ironic cleans them, unless its own settings turn that off. Cleaning often removes only partition tables, so the data may stay readable."
}

func reimageCost(skipsCleaning bool) string {
	if skipsCleaning {
		return losesRootDisk
	}
	return losesAllDisks
}

func refuseForgotten(notices *Notices, have Deployed, cause string) {
	notices.Fail("on_destroy", "Cannot replace a deployment that is never undeployed",
		"The deployment of host %s would be replaced, because %s, but on_destroy is \"forget\". To write the same host anew, change its content and leave on_change unset. "+
			"To move to another, remove this resource and add a new one.", have.Label(), cause)
}

func refuseProtected(notices *Notices, have Deployed, cause string) {
	notices.Fail("", "Host "+have.Label()+" is protected", "The plan would wipe it, because %s. If that is meant, first apply protected = false on its own.", cause)
}

const outdatedAdvice = "The host has been rebuilt since this state was written, so this state will neither rebuild nor undeploy it. " +
	"Use the newer state; or apply the configuration that the host was rebuilt with; or remove this resource from state and import the host."

func refuseOutdated(notices *Notices, have Deployed) {
	notices.Fail("", "State is older than host "+have.Label(), outdatedAdvice)
}
