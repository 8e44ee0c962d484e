package plan

import (
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Site is the node that a deployment is created on, as far as a plan can see it.
type Site struct {
	// UUID and Label are empty while node_uuid is unknown. NewNodes then lists the nodes
	// that the same plan creates, and Allocated says that it creates an allocation.
	UUID, Label string
	NewNodes    []string
	Allocated   bool
	// State is empty if Ironic could not be asked. SeenAt is its provision_updated_at.
	State  ironic.State
	SeenAt string
	// Runs says that the host is "active" and not powered off.
	Runs, SkipsCleaning, Protected bool
	// Stage, Phase, Digest, NotReady and HandedOn come from the marker of a deployment on the node. Rollout is the node's
	// rollout marker.
	Stage    marker.Stage
	Phase    marker.Phase
	Digest   string
	NotReady bool
	HandedOn marker.HandOn
	Rollout  marker.Rollout
	// Adopted says that Ironic was only told that the host runs.
	Adopted bool
}

// IsReimagedFor reports whether a create may erase the system on the site. sameContent says that it wants what the marker describes.
func (s Site) IsReimagedFor(sameContent bool) bool {
	if s.State == ironic.TeardownFailed {
		// A failed undeploy drops the deployment's marker, so only the turn still says that a reimage had begun.
		return s.Rollout.Turn == marker.ToReimage
	}
	sameContent = sameContent && s.Stage != marker.Undescribed
	return s.State.Deployed() && (s.HandedOn.Reimages(sameContent) || (s.NotReady && !sameContent))
}

// MayRetry reports whether a create may deploy over a failed deploy. After a failed rebuild it may do so only with the
// same content, because the data disks may belong to another resource.
func (s Site) MayRetry(sameContent bool) bool {
	return s.Stage == marker.Failed && (sameContent || s.Phase == marker.Deploying || s.Phase == marker.Reimaging)
}

// TeardownFailed says what to do about a node in the state "error".
const TeardownFailed = "its last undeploy failed. Fix the cause in its last_error, then undeploy it in Ironic, or import its deployment and destroy that"

// Occupied says why a node cannot be deployed, and what to do. It completes "Node …".
func Occupied(site Site) string {
	what, advice := "something else", "Import it to manage it as it is, or undeploy it first"
	switch {
	case site.State == ironic.TeardownFailed:
		return fmt.Sprintf("%s is %q: %s", site.Label, site.State, TeardownFailed)
	case site.Digest != "" && site.Phase != marker.Finished:
		what = "a deployment with other settings, from a run that is still going or was cut short"
		advice = "Apply those settings again to finish it, or import it, or undeploy it first"
	case site.Digest != "":
		advice += ". If this is a replacement, " + aheadAdvice
	case site.Adopted:
		what = "whatever it had when it was adopted"
		advice = fmt.Sprintf("If the host is blank, remove adopt = true from its node, run \"baremetal node undeploy %s\", which cleans its disks, and apply again. "+
			"If it runs a system, import its deployment", site.Label)
	}
	return fmt.Sprintf("%s is %q: it already runs %s, and is left as it is. %s", site.Label, site.State, what, advice)
}

// SiteOf describes a node that a deployment is to be created on, or an action run on.
func SiteOf(node *ironic.Node) Site {
	mark, _ := marker.OfDeployment(node) // The deploy itself reports a damaged marker.
	site := Site{
		UUID: node.UUID, Label: node.Label(), State: node.State, SeenAt: node.StateChangedAt, SkipsCleaning: SkipsCleaning(node),
		Runs: node.RunsItsSystem(), Protected: node.Protected, Stage: mark.Stage(node), Rollout: marker.OfRollout(node),
	}
	if mark != nil {
		site.Digest, site.Phase, site.NotReady, site.HandedOn = mark.Digest, mark.Phase, mark.NotReady, mark.HandedOn
	}
	if mark, _ := marker.OfNode(node); mark != nil {
		site.Adopted = mark.Adopted
	}
	return site
}
