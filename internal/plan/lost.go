package plan

import (
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// OnLostHost says what to do with a running host that Ironic no longer knows.
type OnLostHost string

// The values of on_lost_host.
const (
	LostAdopt    OnLostHost = "adopt"
	LostRedeploy OnLostHost = "redeploy"
)

// Loss is why a resource stays in state although Ironic does not know its host.
type Loss string

// The kinds of loss.
const (
	// Unexplained fails every plan that would do anything to the host.
	Unexplained Loss = "unexplained"
	// Deleted is Unexplained in an Ironic that has kept its other nodes, so the resource may leave the configuration.
	Deleted     Loss = "deleted"
	Recoverable Loss = "recoverable"
)

// Missing is a host that is in state, and that Ironic does not know.
type Missing struct {
	Label string
	// Ran says that state holds it as deployed.
	Ran bool
	// WouldBoot says that planning its node anew would boot the host into the agent. A node's state may be older
	// than its deployment, so that could be a running host even if Ran is false.
	WouldBoot bool
	// DatabaseLost says that Ironic has no node from the time of that state, or only an older record of this one.
	DatabaseLost bool
	// DeletedByApply says that an apply deleted the node, and was cut before Terraform had saved its state.
	DeletedByApply bool
}

// OnMissing decides what becomes of a resource whose host Ironic does not know. A loss of "" means that the resource
// leaves state, and so is planned anew.
func (p Policy) OnMissing(host Missing) (loss Loss, notices Notices) {
	switch {
	case host.DeletedByApply:
	case p.OnLostHost == LostAdopt:
		return Recoverable, nil
	case p.OnLostHost == "" && host.DatabaseLost && (host.Ran || host.WouldBoot):
		return Unexplained, nil
	case p.OnLostHost == "" && host.Ran:
		return Deleted, nil
	case host.Ran:
		notices.Warn("Host "+host.Label+" was running, and is gone from Ironic",
			"If it is still in the configuration, it is planned anew, which wipes it. To keep what it runs, set on_lost_host = %q on the provider instead.", LostAdopt)
	}
	return "", notices
}

// Missing describes a node in state that Ironic has lost. known is the progress that Ironic still has of it, if any.
func (e Enrolled) Missing(known Progress) Missing {
	work := e.Lifecycle.Remaining(known)
	return Missing{Label: e.Label, Ran: e.State != "" && e.State.Deployed(), WouldBoot: work.Clean || work.Inspect || work.Provide}
}

// OnRestored returns a Loss if Ironic's record of the node is from before the deploy, as after a restored backup.
// Otherwise it returns "".
func (p Policy) OnRestored(have Deployed, node *ironic.Node) Loss {
	if enrolment, _ := marker.OfNode(node); !have.IsNewerThan(node) || enrolment.Recovering(node) != "" || have.Taken || have.TearingDown {
		return ""
	}
	loss, _ := p.OnMissing(Missing{Ran: true, DatabaseLost: true})
	return loss
}

// OnRestoredNode is OnRestored for a node. Its older record matters only if the host may run, and Ironic does not know that.
func (p Policy) OnRestoredNode(have Enrolled, node *ironic.Node) Loss {
	known, _ := ProgressOf(node, have.Claim) // The refresh reports a damaged marker.
	missing := have.Missing(known)
	if !IsOlder(node, have.SeenAt) || node.State.Deployed() || known.Recovery != "" || (!missing.Ran && !missing.WouldBoot) {
		return ""
	}
	missing.DatabaseLost = true
	loss, _ := p.OnMissing(missing)
	return loss
}

func refuseLost(notices *Notices, host string) {
	notices.Fail("", "Ironic does not know host "+host,
		"The host may be running, but Ironic has no record of it that is as new as state. "+
			"Someone deleted its node, or Ironic's database was lost or restored from a backup, or this is another Ironic: check the provider's URL first.\n\n"+
			"Set on_lost_host = %q on the provider to enrol the host again as it runs, with no wipe and no reboot. Set on_lost_host = %q to plan it anew, which wipes it.",
		LostAdopt, LostRedeploy)
}

func refuseChangeWhileLost(notices *Notices, have Deployed, cause string) {
	notices.Fail("", "Host "+have.Label()+" must be adopted first",
		"Ironic has lost it, and %s. Apply once without that change, which adopts the host as it runs, and then with it.", cause)
}

// recover is Update for a host that Ironic has lost. It never touches a disk.
func (p Policy) recover(u Update, changes causes) Decision {
	decision := Decision{Action: None, Method: ByRecovering}
	switch notices, have := &decision.Notices, u.Have; {
	case have.Lost == Unexplained || p.OnLostHost != LostAdopt:
		refuseLost(notices, have.Label())
	case u.Node == OtherNode:
		notices.Fail("node_uuid", "Host "+have.Label()+" must be adopted first",
			"Ironic has lost it, and node_uuid now names another node. Apply once with the old node, which adopts the host as it runs.\n\n"+
				"If that other node is this same host, enrolled anew, run \"terraform state rm\" on the deployment. "+
				"Then apply adopt = true on the node with -target, and import the deployment.")
	case u.Node != SameNode || u.NodePlan.Replaced || u.NodePlan.Cleaned:
		refuseChangeWhileLost(notices, have, "this plan would clean its node or give the deployment another")
	case changes.anyCertain() && u.Want.OnChange != ChangeIgnore && !have.Imported:
		refuseChangeWhileLost(notices, have, changes.String())
	default:
		announceRecovery(notices, have.Label())
	}
	return decision
}

func announceRecovery(notices *Notices, host string) {
	notices.Warn("Host "+host+" will be adopted again", "Ironic has lost it, and on_lost_host is %q. No disk is touched, and the host is not rebooted.", LostAdopt)
}
