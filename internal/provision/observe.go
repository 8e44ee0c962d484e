package provision

import (
	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Observe reads what a node says of the deployment with this claim.
func Observe(node *ironic.Node, claim string) (plan.Observation, error) {
	seen := plan.Observation{
		State: node.State, BMC: hardware.LocateBMC(node.DriverInfo().Text), SkipsCleaning: plan.SkipsCleaning(node),
		TearingDown: node.State == ironic.Deleting || (awaitsErasure(node.Status) && !plan.SkipsCleaning(node)),
		Membership:  MembershipText(rolloutMarkerOf(node).Membership),
	}
	if Running(node.Status) == "" {
		seen.SeenAt = node.StateChangedAt
	}
	marker, err := deploymentMarkerOf(node)
	if err != nil {
		return seen, err
	}
	enrolment, _ := nodeMarkerOf(node) // The node's own resource reports a damaged one.
	if enrolment.recovery(node) != "" && (claim != "" || !node.State.Deployed()) {
		seen.Lost, seen.TearingDown = plan.Recoverable, false
		return seen, nil
	}
	if seen.Taken = !heldBy(claim, marker, node); seen.Taken || marker == nil {
		return seen, nil
	}
	switch marker.Phase {
	case phaseDone:
		seen.MarkerDigest, seen.FinishedAt = marker.Digest, marker.FinishedAt
	case phaseRebuilding:
		seen.UnfinishedRebuild = node.State == ironic.DeployFailed || marker.rebuildBegan(node)
	case phaseReimaging:
		seen.UnfinishedReimage = true
	default:
	}
	if node.State == ironic.Active && (seen.UnfinishedRebuild || seen.UnfinishedReimage) {
		seen.UnreadyDigest = marker.Digest
	}
	return seen, nil
}

// heldBy reports whether the resource with this claim may undeploy the node. A
// teardown erases the marker just before its end, even if it fails.
func heldBy(claim string, marker *deploymentMarker, node *ironic.Node) bool {
	return marker.claim() == claim || (marker == nil && (!node.State.Deployed() || node.State == ironic.TeardownFailed))
}

// ClaimOn returns the claim of the system on a node, for an import.
func ClaimOn(node *ironic.Node) (string, error) {
	marker, err := deploymentMarkerOf(node)
	return marker.claim(), err
}

// SiteOf describes a node that a deployment is to be created on.
func SiteOf(node *ironic.Node) plan.Site {
	site := plan.Site{UUID: node.UUID, Label: node.Label(), State: node.State, SkipsCleaning: plan.SkipsCleaning(node)}
	// The deploy itself reports a damaged marker.
	if marker, _ := deploymentMarkerOf(node); marker != nil {
		site.Digest, site.Finished, site.NotReady = marker.Digest, marker.Phase == phaseDone, marker.NotReady
	}
	if marker, _ := nodeMarkerOf(node); marker != nil {
		site.Adopted = marker.Adopted
	}
	return site
}
