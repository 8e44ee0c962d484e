package plan

import (
	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Observe reads what a node says of the deployment with this claim.
func Observe(node *ironic.Node, claim string) (Observation, error) {
	seen := Observation{
		State: node.State, BMC: hardware.LocateBMC(node.DriverInfo().Text), SkipsCleaning: SkipsCleaning(node),
		TearingDown: node.State == ironic.Deleting || (node.Status.AwaitsErasure() && !SkipsCleaning(node)),
		Membership:  marker.OfRollout(node).Text(),
	}
	if node.Status.Running() == "" {
		seen.SeenAt = node.StateChangedAt
	}
	mark, err := marker.OfDeployment(node)
	if err != nil {
		return seen, err
	}
	enrolment, _ := marker.OfNode(node) // The node's own resource reports a damaged one.
	if enrolment.Recovering(node) != "" && (claim != "" || !node.State.Deployed()) {
		seen.Lost, seen.TearingDown = Recoverable, false
		return seen, nil
	}
	if seen.Taken = !mark.HeldBy(claim, node); seen.Taken || mark == nil {
		return seen, nil
	}
	switch mark.Phase {
	case marker.Finished:
		seen.MarkerDigest, seen.FinishedAt = mark.Digest, mark.FinishedAt
	case marker.Rebuilding:
		seen.UnfinishedRebuild = node.State == ironic.DeployFailed || (mark.Phase == marker.Rebuilding && mark.Stage(node) == marker.Begun)
	case marker.Reimaging:
		seen.UnfinishedReimage = true
	default:
	}
	if node.State == ironic.Active && (seen.UnfinishedRebuild || seen.UnfinishedReimage) {
		seen.UnreadyDigest = mark.Digest
	}
	return seen, nil
}

// ClaimOn returns the claim of the system on a node, for an import.
func ClaimOn(node *ironic.Node) (string, error) {
	mark, err := marker.OfDeployment(node)
	return mark.Owner(), err
}

// SiteOf describes a node that a deployment is to be created on.
func SiteOf(node *ironic.Node) Site {
	site := Site{UUID: node.UUID, Label: node.Label(), State: node.State, SkipsCleaning: SkipsCleaning(node)}
	// The deploy itself reports a damaged marker.
	if mark, _ := marker.OfDeployment(node); mark != nil {
		site.Digest, site.Finished, site.NotReady = mark.Digest, mark.Phase == marker.Finished, mark.NotReady
	}
	if mark, _ := marker.OfNode(node); mark != nil {
		site.Adopted = mark.Adopted
	}
	return site
}

// ProgressOf reads a node's progress for the resource that holds claim.
func ProgressOf(node *ironic.Node, claim string) (Progress, error) {
	progress := Progress{
		State:             node.State,
		Target:            node.Target,
		Inspected:         node.InspectedAt != "",
		LeftInMaintenance: node.Maintenance && node.MaintenanceReason == marker.MaintenanceReason,
		SeenAt:            node.StateChangedAt,
		BMC:               hardware.LocateBMC(node.DriverInfo().Text),
		SkipsCleaning:     SkipsCleaning(node),
	}
	mark, err := marker.OfNode(node)
	if err != nil {
		return progress, err
	}
	if mark != nil {
		progress.Inspected = progress.Inspected || mark.Inspected
		progress.Adopted, progress.Recovery = mark.Adopted, mark.Recovering(node)
		progress.Applied, progress.CleanedWith = mark.AppliedBy(node.Status)
		progress.Taken = mark.TakenFrom(claim)
		if mark.Claim == claim {
			progress.OwnedFields = mark.Owned.Fields
		}
	}
	membership := marker.OfRollout(node).Membership
	progress.Group, progress.HasCheck = membership.Group, membership.URL+membership.TCP != ""
	deployment, err := marker.OfDeployment(node)
	progress.LacksSecureBoot = deployment != nil && lacksSecureBoot(node)
	if deployment != nil && deployment.Phase == marker.Deploying {
		progress.UnfinishedDeployment = deployment.Claim
	}
	return progress, err
}

// lacksSecureBoot is false for a deployment that says no to it, and for a host whose BMC says that it is on.
func lacksSecureBoot(node *ironic.Node) bool {
	return !node.SecureBoot && node.InstanceInfo().Object("capabilities")["secure_boot"] == nil
}
