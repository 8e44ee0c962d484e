package plan

import (
	"cmp"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Observe reads what a node says of the deployment with this claim.
func Observe(node *ironic.Node, claim string) (Observation, error) {
	stored := marker.OfRollout(node)
	seen := Observation{
		State: node.State, BMC: hardware.LocateBMC(node.DriverInfo().Text), SkipsCleaning: SkipsCleaning(node),
		TearingDown: node.State == ironic.Deleting || (node.AwaitsErasure() && !SkipsCleaning(node)) || (!node.State.Deployed() && stored.Turn == marker.ToRemove),
		Membership:  stored.Text(), Group: stored.Group, PoweredOff: node.PowerState == string(ironic.VerbPowerOff),
		Allocated: node.AllocationUUID != "" || marker.AllocationNoteOf(node) != nil,
	}
	if node.Running() == "" {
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
	if seen.Taken = !mark.HeldBy(claim, node); seen.Taken {
		return seen, nil
	}
	if seen.UnfinishedTurn = UnfinishedTurn(node); mark == nil {
		return seen, nil
	}
	seen.HandedOn = mark.HandedOn != ""
	if mark.Phase == marker.Finished {
		seen.MarkerDigest, seen.FinishedAt = mark.Digest, mark.FinishedAt
	}
	seen.UnfinishedRebuild = mark.Phase == marker.Rebuilding && mark.Stage(node) != marker.Undescribed
	seen.UnfinishedReimage = mark.Phase == marker.Reimaging
	if node.State == ironic.Active && (seen.UnfinishedRebuild || seen.UnfinishedReimage) {
		seen.UnreadyDigest = mark.Digest
	}
	return seen, nil
}

// IsOlder reports whether Ironic's record of a node is older than a timestamp that Ironic gave state earlier, as after
// its database was restored from a backup.
func IsOlder(node *ironic.Node, seenAt string) bool {
	recorded, unknown := time.Parse(time.RFC3339, cmp.Or(node.StateChangedAt, node.CreatedAt))
	seen, unseen := time.Parse(time.RFC3339, seenAt)
	// Some databases drop the fraction of a second that a reply still had.
	return unknown == nil && unseen == nil && recorded.Before(seen) && (recorded.Nanosecond() != 0 || seen.Sub(recorded) >= time.Second)
}

// ClaimOn returns the claim of the system on a node, for an import.
func ClaimOn(node *ironic.Node) (string, error) {
	mark, err := marker.OfDeployment(node)
	return mark.Owner(), err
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
		PoweredOff:        node.PowerState == string(ironic.VerbPowerOff),
	}
	mark, err := marker.OfNode(node)
	if err != nil {
		return progress, err
	}
	if mark != nil {
		progress.Inspected = progress.Inspected || mark.Inspected
		progress.Adopted, progress.Recovery = mark.Adopted, mark.Recovering(node)
		progress.Applied, progress.CleanedWith = mark.AppliedBy(node.Status)
		progress.Taken, progress.PowerOwed = mark.TakenFrom(claim), mark.PowerOwed
		if mark.Claim == claim {
			progress.OwnedFields = mark.Owned.Fields
		}
	}
	progress.Membership = marker.OfRollout(node).Membership
	deployment, err := marker.OfDeployment(node)
	progress.LacksSecureBoot = deployment != nil && lacksSecureBoot(node)
	progress.HasDeployment = deployment != nil || progress.Membership != marker.Membership{}
	if deployment != nil && (deployment.Phase == marker.Deploying || deployment.HandedOn != "") {
		progress.UnfinishedDeployment, progress.HandedOn = deployment.Claim, deployment.HandedOn != ""
	}
	return progress, err
}

// lacksSecureBoot is false for a deployment that says no to it, and for a host whose BMC says that it is on.
func lacksSecureBoot(node *ironic.Node) bool {
	return !node.SecureBoot && node.InstanceInfo().Object("capabilities")["secure_boot"] == nil
}
