package plan

import (
	"cmp"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Create is a deployment that is created, on its own or as half of a replacement.
type Create struct {
	Want Settings
	Site Site
	// Replaces is the deployment that Terraform destroys first, on the same host.
	Replaces *Deployed
	// Leaves is the deployment that Terraform destroys first, on a host that may be another.
	Leaves *Deployed
	// ForContent says that on_change = "replace" is the cause of the replacement, and no taint, -replace or trigger.
	ForContent bool
	// AfterDestroy says that this apply has just done the destroy half of a replacement that was planned as a reimage.
	AfterDestroy bool
	// NothingRefreshed is set where state is empty, and when Terraform plans again during apply.
	NothingRefreshed bool
	// MayBeHandedOn says that node_uuid is unknown, and may prove to be a host whose replacement did not finish.
	MayBeHandedOn bool
}

// Create decides what a new deployment does to its host.
func (p Policy) Create(c Create) (decision Decision) {
	const asked = "a replacement is asked for"
	if c.Site.Label == "" && c.Want.Name != "" {
		c.Site.Label = "of deployment " + c.Want.Name
	}
	switch old := c.Replaces; {
	case c.AfterDestroy:
		decision.Action = Reimage
	case old != nil && !old.Taken:
		p.checkReplaced(&decision.Notices, *old, c.Want, "reimaged", asked)
		decision.Action, decision.HandOn = c.replacement(*old)
	default:
		if decision = p.onSite(c); c.MayBeHandedOn {
			decision.Action = Undecided
		}
	}

	if old := c.Leaves; old != nil {
		p.checkReplaced(&decision.Notices, *old, c.Want, "undeployed", asked)
		// The new node may prove to be the host that was left.
		if c.Site.UUID == "" && decision.Action == Deploy && old.IsUndeployedOnDestroy() {
			decision.Action = Undecided
		}
	}
	return decision
}

// replacement returns the disk_action of a create on the same machine as the deployment that it replaces, and how the
// destroy half marks the host. With no mark, the destroy half does not hand the host on.
func (c Create) replacement(old Deployed) (DiskAction, marker.HandOn) {
	switch known := c.Want.contentKnown(); {
	case old.Forgets:
		return Deploy, "" // It only tries a failed deploy again.
	case c.Want.Node == "" || old.State == ironic.TeardownFailed:
		return Reimage, "" // The node is replaced too, or the undeploy has begun.
	case old.TearingDown:
		return Undecided, "" // Under create_before_destroy, apply plans the create again and finds an empty host.
	case !known && c.ForContent:
		return Undecided, marker.ReimageIfChanged
	case known && !c.Want.HasDigest(old.UUID, cmp.Or(c.Site.Digest, old.HostDigest())):
		return Reimage, marker.ReimageIfChanged
	default:
		return Reimage, marker.ReimageAlways
	}
}

// onSite decides for a create that replaces no deployment in state, from what the markers in Ironic say of the node.
func (p Policy) onSite(c Create) (decision Decision) {
	site, want := c.Site, c.Want
	same := want.hasContent(site.UUID, site.Digest)
	maybeSame := same || (!want.contentKnown() && site.Digest != "")
	switch verdict := site.Stage.Verdict(maybeSame); {
	case site.State == "" || site.Stage == marker.Empty:
		return p.deploy(site, "a deployment is created on it")
	case site.IsReimagedFor(same):
		loss := wipe{
			host: site.Label, outcome: "reimaged", cost: reimageCost(site.SkipsCleaning), unsure: !site.IsReimagedFor(maybeSame),
			cause: "an earlier apply began to replace its deployment",
		}
		if site.NotReady && site.HandedOn == "" {
			loss.cause = "an earlier apply gave it other content, which never became ready or failed rollout.after"
		}
		decision.Action = p.announce(&decision.Notices, Reimage, loss)
	case site.MayRetry(maybeSame):
		return p.deploy(site, "a deployment is created on it")
	case verdict == marker.Resume && site.State == ironic.Active:
		decision.Action = Deploy
		decision.Notices.Warn("Host "+site.Label+" has not been seen ready", "It has its system. Apply waits for it, and does not image it again.")
	case verdict == marker.Resume:
		return p.deploy(site, "an earlier apply began its deployment")
	case verdict == marker.Done && site.HandedOn != "":
		decision.Action = None
		decision.Notices.Warn("Host "+site.Label+" is taken back as it runs", "An earlier apply began to replace its deployment, but the host has what is configured now. No disk is touched.")
	case verdict == marker.Done:
		return takeover(site, want)
	case site.Stage == marker.Complete:
		// Under create_before_destroy, this is a replacement that Terraform plans again during
		// apply. The create must be what fails, or Terraform leaves the old resource deposed.
		decision.Action = Reimage
		decision.Notices.Warn("Apply will fail for host "+site.Label, "Node %s.", Occupied(site))
	default:
		decision.Action = Deploy
		decision.Notices = append(decision.Notices, Notice{
			// A destroy plans its configuration first, so an error here would block it.
			Error:   c.NothingRefreshed,
			Summary: "Host " + site.Label + " already runs another system",
			Detail:  "Node " + Occupied(site) + ".",
		})
	}
	return decision
}

func takeover(site Site, want Settings) Decision {
	// Terraform shows this text if it appears between plan and apply, as it does under create_before_destroy without the plan's record.
	decision := Decision{Action: None, Takeover: "The host already runs this deployment, and is not imaged again. " +
		"If a reimage was meant, " + aheadAdvice + "."}
	decision.Notices = TakeoverNotice(site.Label, "will be")
	if !want.contentKnown() {
		decision.Notices[0].Detail += " If the values that are not known yet prove to differ, apply fails and leaves the host as it is."
	}
	return decision
}

const aheadAdvice = "apply in the folder where the plan was made, or remove create_before_destroy from this resource and from what depends on it"

func (p Policy) deploy(site Site, cause string) (decision Decision) {
	loss := wipe{host: site.Label, outcome: "imaged", cause: cause, cost: losesAllDisks}
	switch {
	case site.Label != "":
	case len(site.NewNodes) > 0 && site.Allocated:
		loss.host = listed(site.NewNodes, "or") + ", or another that an allocation picks,"
	case len(site.NewNodes) > 0:
		loss.host = listed(site.NewNodes, "or")
		if len(site.NewNodes) > 1 {
			loss.cause += ". Each new deployment images one of them, and a plan cannot tell which, because their UUIDs are not known yet"
		}
	default:
		loss.host = "that is chosen during apply"
	}
	if site.SkipsCleaning || site.State == ironic.Available {
		loss.cost = losesRootDisk
	}
	decision.Action = p.announce(&decision.Notices, Deploy, loss)
	return decision
}

// TakeoverNotice warns that a running host is taken over. tense is "will be" in a plan, and "was" in an apply.
func TakeoverNotice(host, tense string) (notices Notices) {
	notices.Warn(fmt.Sprintf("Host %s %s taken over", host, tense),
		"It already runs, from this same configuration, and no disk is touched. Another state may hold it, such as a lost one or a second workspace's. "+
			"That state can no longer change or destroy the host.")
	return notices
}
