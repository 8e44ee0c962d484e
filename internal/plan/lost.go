package plan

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
	Recoverable Loss = "recoverable"
)

// Missing is a host that is in state, and that Ironic does not know.
type Missing struct {
	Label string
	// Ran says that state holds it as deployed.
	Ran bool
	// DatabaseLost says that Ironic has no node from before that deployment.
	DatabaseLost bool
}

// OnMissing returns "" if the resource is to leave state, and so be planned anew.
func (p Policy) OnMissing(host Missing) (loss Loss, notices Notices) {
	switch {
	// A node's state may be older than its deployment, so any node could be running.
	case p.OnLostHost == LostAdopt:
		return Recoverable, nil
	case !host.Ran:
	case p.OnLostHost == "" && host.DatabaseLost:
		return Unexplained, nil
	default:
		notices.Warn("Host "+host.Label+" was running, and is gone from Ironic",
			"If it is still in the configuration, it is planned anew, which wipes it. To keep what it runs, set on_lost_host = %q on the provider instead.", LostAdopt)
	}
	return "", notices
}

func refuseLost(notices *Notices, host string) {
	notices.Fail("", "Ironic does not know host "+host,
		"State holds the host as deployed, but Ironic has no node from that time. It has lost its database, or it is another Ironic: check the provider's URL first.\n\n"+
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
