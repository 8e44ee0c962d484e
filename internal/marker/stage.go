package marker

import "github.com/metalseed/terraform-provider-ironic/internal/ironic"

// Stage is how far the work that a deployment's marker describes has come.
type Stage string

// The stages.
const (
	// Empty is a host that runs nothing.
	Empty Stage = "empty"
	// Undescribed is a system that no marker describes: someone else's, one whose
	// undeploy failed, or the old one under a rebuild that was never sent.
	Undescribed Stage = "undescribed"
	// Failed is a deploy or a rebuild that Ironic failed.
	Failed Stage = "failed"
	// Begun is work that Ironic has accepted, and that no run has seen succeed.
	Begun Stage = "begun"
	// Complete is work that a run has seen succeed.
	Complete Stage = "complete"
)

// Stage reads the marker together with the node that holds it.
func (d *Deployment) Stage(node *ironic.Node) Stage {
	switch {
	case !node.State.Deployed():
		return Empty
	case d == nil || node.State == ironic.TeardownFailed:
		return Undescribed
	case node.State == ironic.DeployFailed:
		return Failed
	case d.Phase == Finished:
		return Complete
	case d.Phase == Rebuilding && !d.rebuildWasAccepted(node):
		return Undescribed
	default:
		return Begun
	}
}

// rebuildWasAccepted looks for what Ironic changes when it takes the verb, since the node is "active" both before and after a rebuild.
func (d *Deployment) rebuildWasAccepted(node *ironic.Node) bool {
	return !d.Unsent && d.Since != node.StateChangedAt && (!d.Drive || node.InstanceInfo()["configdrive"] != nil)
}

// Verdict is what it takes to give a host some content.
type Verdict int

// The verdicts.
const (
	// Send means that the host runs nothing that could be lost, so the verb is sent.
	Send Verdict = iota
	// Resume means that the host is getting the content, so the run waits for it.
	Resume
	// Done means that the host has the content.
	Done
	// Redo means that the host runs other content, which has to be written over.
	Redo
)

// Verdict is the one table that says whether to resume, redo or do nothing.
// sameContent says that the marker's digest stands for the content that is wanted.
func (s Stage) Verdict(sameContent bool) Verdict {
	switch {
	case s == Empty || s == Failed:
		return Send
	case s == Begun && sameContent:
		return Resume
	case s == Complete && sameContent:
		return Done
	default:
		return Redo
	}
}
