package plan

import (
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// This file chooses between a rebuild, a reimage, a move and a replacement.

// mustReplace reports whether only a destroy and a create can do the change.
func (u Update) mustReplace(node, content causes) bool {
	have, want := u.Have, u.Want
	switch {
	case u.NodePlan.Replaced:
		return true
	// Terraform destroys an old node or allocation before it updates what depended on it, so the host must be undeployed by then.
	case u.Refreshed && len(node) > 0 && u.NodePlan.Destroyed, u.Refreshed && node.anyCertain() && have.Allocated && !want.hasGroup():
		return true
	// During apply, an update can no longer turn into a replacement. A value that was unknown until then does not make one.
	default:
		return want.OnChange == ChangeReplace && (u.Refreshed || have.OnChange == ChangeReplace) &&
			len(content) > 0 && !node.anyCertain() && !have.UnfinishedReimage && (len(node) == 0 || content.anyCertain())
	}
}

// rewrite chooses how other content, or another node, is put in place.
func (p Policy) rewrite(u Update, node, content causes) Decision {
	have, want, all := u.Have, u.Want, slices.Concat(node, content)
	if u.mustReplace(node, content) {
		return p.replace(u, all)
	}
	unsure := !all.anyCertain()
	// If an undeploy has failed half way, the default is to finish it with a reimage. Only an explicit on_change = "rebuild"
	// rebuilds then.
	rebuilds := (want.OnChange == ChangeRebuild || (want.OnChange == "" && have.State != ironic.TeardownFailed)) && !node.anyCertain() && !have.UnfinishedReimage

	decision := Decision{Method: ByReimage}
	action, loss := Reimage, wipe{host: have.Label(), outcome: "reimaged", cause: all.String(), cost: reimageCost(have.SkipsCleaning), unsure: unsure}
	if rebuilds {
		decision.Method, action = ByRebuild, Rebuild
	}
	if rebuilds && !want.isUnknown("on_change") {
		loss.outcome, loss.cost = "rebuilt", losesRootDisk
	}
	if len(node) > 0 {
		decision.Method = ByMove
		if len(content) == 0 || node.anyCertain() {
			loss.outcome, loss.cost = "undeployed", undeployCost(have.SkipsCleaning)
		}
	}
	decision.Action = p.announce(&decision.Notices, action, loss)
	if u.Node == OtherNode && u.Refreshed {
		decision.Notices = append(decision.Notices, p.deploy(u.Destination, "the deployment of host "+have.Label()+" moves to it").Notices...)
	}

	switch {
	case unsure:
	case have.Outdated():
		refuseOutdated(&decision.Notices, have)
	case have.Protected && (want.OnChange != ChangeRebuild || !rebuilds || want.Protected):
		refuseProtected(&decision.Notices, have, all.String())
	case !rebuilds && (have.Forgets || want.Forgets):
		refuseForgotten(&decision.Notices, have, all.String())
	case rebuilds && len(node) > 0:
		decision.Action = Undecided // On another node, it is a reimage.
	}
	if decision.Action == None {
		decision.Method = ByRecording
	}
	return decision
}

// replace plans a replacement. It also gives the warnings of the create half, because Terraform drops those.
func (p Policy) replace(u Update, all causes) Decision {
	decision := Decision{Action: Undecided, Method: ByReplacement, Forcing: []string{"deployed_at"}}
	for _, cause := range all {
		decision.Forcing = append(decision.Forcing, cause.attribute)
	}
	if u.Node == OtherNode {
		p.checkReplaced(&decision.Notices, u.Have, u.Want, "undeployed", all.String())
		decision.Notices = append(decision.Notices, p.deploy(u.Destination, "the deployment of host "+u.Have.Label()+" moves to it").Notices...)
	} else {
		p.checkReplaced(&decision.Notices, u.Have, u.Want, "reimaged", all.String())
	}
	return decision
}
