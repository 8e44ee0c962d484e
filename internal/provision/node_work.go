package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// ProgressOf reads a node's progress for the resource that holds claim.
func ProgressOf(node *ironic.Node, claim string) (plan.Progress, error) {
	progress := plan.Progress{
		State:             node.State,
		Target:            node.Target,
		Inspected:         node.InspectedAt != "",
		LeftInMaintenance: node.Maintenance && node.MaintenanceReason == ourMaintenance,
		SeenAt:            node.StateChangedAt,
		BMC:               hardware.LocateBMC(node.DriverInfo().Text),
		SkipsCleaning:     plan.SkipsCleaning(node),
	}
	marker, err := nodeMarkerOf(node)
	if err != nil {
		return progress, err
	}
	if marker != nil {
		progress.Inspected = progress.Inspected || marker.Inspected
		progress.Adopted, progress.Recovery = marker.Adopted, marker.recovery(node)
		progress.Applied, progress.CleanedWith = marker.applied(node.Status)
		progress.Taken = marker.takenFrom(claim)
		if marker.Claim == claim {
			progress.OwnedFields = marker.Owned.Fields
		}
	}
	membership := rolloutMarkerOf(node).Membership
	progress.Group, progress.HasCheck = membership.Group, membership.URL+membership.TCP != ""
	deployment, err := deploymentMarkerOf(node)
	progress.LacksSecureBoot = deployment != nil && lacksSecureBoot(node)
	if deployment != nil && deployment.Phase == phaseDeploying {
		progress.UnfinishedDeployment = deployment.Claim
	}
	return progress, err
}

// prepare does the work, in the order that RAID, inspection and ports need.
func (c *nodeChange) prepare(ctx context.Context, work plan.Work) error {
	if work.Adopt {
		c.marker.Adopted = true
		return c.reach(ctx, Adopt)
	}
	if work.Service {
		return c.service(ctx)
	}
	if work.Manage {
		if err := c.reach(ctx, Manage); err != nil {
			return err
		}
	}
	if work.Clean {
		if err := c.clean(ctx); err != nil {
			return err
		}
	}
	if work.Inspect {
		if err := c.reach(ctx, Inspect); err != nil {
			return err
		}
		// Inspection edits ports, and Ironic allows their repair only now.
		if err := c.ensurePorts(ctx); err != nil {
			return err
		}
	}
	if work.Provide {
		return c.reach(ctx, Provide)
	}
	return nil
}
