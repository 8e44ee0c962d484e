package plan

// Destroy is for a deployment that leaves the configuration.
func (p Policy) Destroy(have Deployed) (notices Notices) {
	const cause = "its deployment is destroyed"
	switch {
	case have.Lost == Unexplained && !have.Forgets:
		refuseLost(&notices, have.Label())
	case have.Lost != "" && !have.Forgets:
		notices.Warn("Host "+have.Label()+" is only removed from state", "Ironic no longer knows that it runs, so it is neither undeployed nor erased.")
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

// IsUndeployedOnDestroy is false where a destroy only removes the resource from state.
func (d Deployed) IsUndeployedOnDestroy() bool { return !d.Forgets && !d.Taken && d.Lost == "" }

// checkReplaced announces the destroy half of a replacement. It refuses what
// that half, which sees only the old settings, would get wrong.
func (p Policy) checkReplaced(notices *Notices, have Deployed, want Settings, outcome, cause string) {
	switch {
	case have.Taken:
		return
	case have.Lost == Unexplained:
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
		return "It is powered off. Its disks are not erased, since its node has automated_clean = false."
	}
	return losesAllDisks + " Ironic erases them, unless its own settings turn automated cleaning off."
}

func reimageCost(skipsCleaning bool) string {
	if skipsCleaning {
		return losesRootDisk
	}
	return losesAllDisks
}

func refuseForgotten(notices *Notices, have Deployed, cause string) {
	notices.Fail("on_destroy", "Cannot replace a deployment that is never undeployed",
		"The deployment of host %s would be replaced, because %s, but on_destroy is \"forget\". To reimage the same host, set on_change = %q. "+
			"To move to another, remove this resource and add a new one.", have.Label(), cause, ChangeRebuild)
}

func refuseProtected(notices *Notices, have Deployed, cause string) {
	notices.Fail("", "Host "+have.Label()+" is protected", "The plan would wipe it, because %s. If that is meant, first apply protected = false on its own.", cause)
}

const outdatedAdvice = "The host has been rebuilt since this state was written, so this state will neither rebuild nor undeploy it. " +
	"Use the newer state; or apply the configuration that the host was rebuilt with; or remove this resource from state and import the host."

func refuseOutdated(notices *Notices, have Deployed) {
	notices.Fail("", "State is older than host "+have.Label(), outdatedAdvice)
}
