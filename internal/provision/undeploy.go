package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Undeploy takes the system with this claim off a host, and waits for the
// cleaning. It returns ErrNotOurs, and does nothing, if the host runs another.
// Ironic deletes the host's allocation on the way, so that is made again.
func (p *Provisioner) Undeploy(ctx context.Context, nodeUUID, claim string, permit plan.Permit) error {
	release, err := p.locks.forUndeploy(ctx, nodeUUID)
	if err != nil {
		return err
	}
	defer release()

	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	marker, err := deploymentMarkerOf(node)
	if err != nil {
		return err
	}
	if node.State.Deployed() && !heldBy(claim, marker, node) {
		return notOurs(node)
	}
	n := p.permitted(node, permit)
	if node.AllocationUUID == "" {
		return n.undeploy(ctx)
	}
	allocation, err := p.Client.Allocations().Get(ctx, node.AllocationUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return n.undeploy(ctx) // A running teardown has just deleted it.
	}
	if err != nil {
		return err
	}
	request, err := sameAllocation(allocation, node)
	if err != nil {
		return err
	}
	if node.State.Deployed() && Running(node.Status) == "" && !node.Protected && !node.Maintenance && n.pass(Undeploy, ironic.VerbUndeploy) == nil {
		if err := n.noteAllocation(ctx, &request); err != nil {
			return err
		}
	}
	if err := n.undeploy(ctx); err != nil {
		if n.status.State != ironic.Active {
			p.recordAllocation(ctx, request)
		}
		return err
	}
	return p.restoreAllocation(ctx, request)
}

func (n *nodeRun) undeploy(ctx context.Context) error {
	if n.node.Protected {
		return n.stepError(Undeploy, refuse("it is protected; set protected = false and apply, then try again"))
	}
	if err := n.abortSilentCleaning(ctx); err != nil {
		return err
	}
	withdraw, err := n.announceUndeploy(ctx)
	if err == nil {
		err = n.reach(ctx, Undeploy)
	}
	if err != nil && n.status.State == ironic.Active {
		withdraw()
	}
	return err
}
