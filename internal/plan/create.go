package plan

import (
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Site is the node that a deployment is created on, as far as a plan can see it.
type Site struct {
	// UUID and Label are empty while node_uuid is unknown. NewNodes then lists the nodes
	// that the same plan creates, and Allocated says that it creates an allocation.
	UUID, Label string
	NewNodes    []string
	Allocated   bool
	// State is empty if Ironic could not be asked.
	State         ironic.State
	SkipsCleaning bool
	// Digest is from the marker of a deployment on it, and Finished says that it succeeded.
	Digest   string
	Finished bool
	// NotReady says that it never became ready, and that its run has ended.
	NotReady bool
	// Adopted says that Ironic was only told that the host runs.
	Adopted bool
}

// Create is a deployment that is created, on its own or as half of a replacement.
type Create struct {
	Want Settings
	Site Site
	// Replaces is the deployment that Terraform destroys first, on the same host.
	Replaces *Deployed
	// Leaves lists deployments on other hosts of which Terraform destroys one first.
	Leaves []Deployed
	// AfterUndeploy says that this apply has just undeployed the host for this create.
	AfterUndeploy bool
	// NothingRefreshed is set where state is empty, and when Terraform plans again during apply.
	NothingRefreshed bool
}

// Create decides what a new deployment does to its host.
func (p Policy) Create(c Create) (decision Decision) {
	const asked = "a replacement is asked for"
	site := c.Site
	if site.Label == "" && c.Want.Name != "" {
		site.Label = "of deployment " + c.Want.Name
	}
	switch old := c.Replaces; {
	case c.AfterUndeploy:
		decision.Action = Reimage
	case old != nil && !old.Taken:
		p.checkReplaced(&decision.Notices, *old, c.Want, "reimaged", asked)
		if decision.Action = Reimage; old.Forgets {
			decision.Action = Deploy // It only tries a failed deploy again.
		}
	case !site.State.Deployed() || site.State == "" || (site.State == ironic.DeployFailed && site.Digest != ""):
		decision = p.deploy(site, "a deployment is created on it")
	case site.NotReady && (!c.Want.contentKnown() || !c.Want.HasDigest(site.UUID, site.Digest)):
		decision.Action = p.announce(&decision.Notices, Reimage, wipe{
			host: site.Label, outcome: "reimaged", cost: reimageCost(site.SkipsCleaning), unsure: !c.Want.contentKnown(),
			cause: "an earlier apply gave it other content, which never became ready",
		})
	case site.Digest != "" && site.State != ironic.TeardownFailed && (!c.Want.contentKnown() || c.Want.HasDigest(site.UUID, site.Digest)):
		decision = p.resume(site, c.Want)
	case site.Finished && site.State != ironic.TeardownFailed:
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

	for _, old := range c.Leaves {
		p.checkReplaced(&decision.Notices, old, c.Want, "undeployed", asked)
	}
	// The new node may prove to be the host that was left.
	if site.UUID == "" && decision.Action == Deploy && slices.ContainsFunc(c.Leaves, Deployed.IsUndeployedOnDestroy) {
		decision.Action = Undecided
	}
	return decision
}

func (p Policy) deploy(site Site, cause string) (decision Decision) {
	loss := wipe{host: site.Label, outcome: "imaged", cause: cause, cost: losesAllDisks}
	switch {
	case site.Label != "":
	case len(site.NewNodes) > 0 && site.Allocated:
		loss.host = listed(site.NewNodes, "or") + ", or another that an allocation picks,"
	case len(site.NewNodes) > 0:
		loss.host = listed(site.NewNodes, "or")
	default:
		loss.host = "that is chosen during apply"
	}
	if site.SkipsCleaning || site.State == ironic.Available {
		loss.cost = losesRootDisk
	}
	decision.Action = p.announce(&decision.Notices, Deploy, loss)
	return decision
}

// resume is for a host that already has the wanted system, or is getting it.
func (p Policy) resume(site Site, want Settings) Decision {
	if !site.Finished && site.State == ironic.Active {
		decision := Decision{Action: Deploy}
		decision.Notices.Warn("Host "+site.Label+" has not been seen ready", "It has its system. Apply waits for it, and does not image it again.")
		return decision
	}
	if !site.Finished {
		return p.deploy(site, "an earlier apply began its deployment")
	}
	// Terraform shows this text if it appears between plan and apply. A provider cannot see create_before_destroy in any other way.
	decision := Decision{Action: None, Takeover: "The host already runs this deployment, and is not imaged again. " +
		"If a reimage was meant, remove create_before_destroy from this resource: a host cannot be deployed before it is undeployed."}
	decision.Notices = TakeoverNotice(site.Label, "will be")
	if !want.contentKnown() {
		decision.Notices[0].Detail += " If the values that are not known yet prove to differ, apply fails and leaves the host as it is."
	}
	return decision
}

// TakeoverNotice says that a running host "will be" or "was" taken over.
func TakeoverNotice(host, tense string) (notices Notices) {
	notices.Warn(fmt.Sprintf("Host %s %s taken over", host, tense),
		"It already runs, from this same configuration, and no disk is touched. Another state may hold it, such as a lost one or a second workspace's. "+
			"That state can no longer change or destroy the host.")
	return notices
}

// TeardownFailed says what to do about a node in the state "error".
const TeardownFailed = "its last undeploy failed. Fix the cause in its last_error, then undeploy it in Ironic, or import its deployment and destroy that"

// Occupied says why a node cannot be deployed, and what to do. It completes "Node …".
func Occupied(site Site) string {
	what, advice := "something else", "Import it to manage it as it is, or undeploy it first"
	switch {
	case site.State == ironic.TeardownFailed:
		return fmt.Sprintf("%s is %q: %s", site.Label, site.State, TeardownFailed)
	case site.Digest != "" && !site.Finished:
		what = "a deployment with other settings, from a run that is still going or was cut short"
		advice = "Apply those settings again to finish it, or import it, or undeploy it first"
	case site.Digest != "":
		advice += ". If this deployment has create_before_destroy, remove that: a host cannot be deployed before it is undeployed"
	case site.Adopted:
		what = "whatever it had when it was adopted"
		advice = fmt.Sprintf("If the host is blank, remove adopt = true from its node, run \"baremetal node undeploy %s\", which erases it, and apply again. "+
			"If it runs a system, import its deployment", site.Label)
	}
	return fmt.Sprintf("%s is %q: it already runs %s, and is left as it is. %s", site.Label, site.State, what, advice)
}
