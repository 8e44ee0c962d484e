package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// NodeRemoval says what a node's destroy was planned to do.
type NodeRemoval struct {
	UUID, Claim string
	// Unregister drops the record even of a running host, which keeps running.
	Unregister bool
	// UnfinishedDeployment is the claim of the only deployment that may be undeployed.
	UnfinishedDeployment string
	Permit               plan.Permit
}

// DeleteNode removes a node from Ironic. It returns ErrNotOurs, and does
// nothing, if another resource has claimed the node.
func (p *Provisioner) DeleteNode(ctx context.Context, removal NodeRemoval) error {
	err := p.deleteNode(ctx, removal)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	return err
}

func (p *Provisioner) deleteNode(ctx context.Context, removal NodeRemoval) error {
	node, err := p.Client.Nodes().Get(ctx, removal.UUID)
	if err != nil {
		return err
	}
	mark, err := marker.OfNode(node)
	if err != nil {
		return err
	}
	if mark.TakenFrom(removal.Claim) {
		return notOurs(node)
	}
	n := p.permitted(node, removal.Permit)
	if node.State.Deployed() {
		if removal.Unregister {
			return n.unregister(ctx)
		}
		deployment, err := marker.OfDeployment(node)
		if err != nil {
			return err
		}
		if deployment != nil && deployment.Phase == marker.Deploying && deployment.Claim == removal.UnfinishedDeployment {
			if err := n.tearDown(ctx); err != nil {
				return err
			}
		}
	}
	if err := n.awaitLiveCleaning(ctx); err != nil {
		return n.stopped(ctx, Remove, err)
	}
	if err := n.reach(ctx, Remove); err != nil {
		return err
	}
	if err := n.rereadIfMoved(ctx); err != nil {
		return err
	}
	if err := n.release(ctx); err != nil {
		return err
	}

	err = p.Client.Nodes().Delete(ctx, node.UUID)
	if ironic.KindOf(err) == ironic.Conflict && n.status.State == ironic.Available {
		// Some installations forbid deleting an available node.
		if err := n.reread(ctx); err != nil {
			return err
		}
		if err := n.reach(ctx, Withdraw); err != nil {
			return err
		}
		return p.Client.Nodes().Delete(ctx, node.UUID)
	}
	return err
}

// release takes back our own hold on a node that runs nothing.
func (n *nodeRun) release(ctx context.Context) error {
	if n.node.InstanceUUID == "" {
		return nil
	}
	if n.node.AllocationUUID != "" {
		allocation, err := n.Client.Allocations().Get(ctx, n.node.AllocationUUID)
		switch {
		case ironic.KindOf(err) == ironic.NotFound:
			return nil
		case err != nil:
			return err
		case allocation.Extra()[marker.Key] == nil:
			return fmt.Errorf("node %s is reserved by allocation %s, which the provider did not make. Delete that allocation first", n.node.Label(), allocation.UUID)
		}
		return n.Client.Allocations().Delete(ctx, allocation.UUID)
	}
	staged, err := marker.OfDeployment(n.node)
	if err != nil {
		return err
	}
	if staged == nil || staged.Instance != n.node.InstanceUUID {
		return fmt.Errorf("node %s is reserved for instance %s by someone else. Clear its instance_uuid first, or set on_destroy = \"forget\"", n.node.Label(), n.node.InstanceUUID)
	}
	return n.unstage(ctx, staged.Claim)
}

// unregister uses maintenance, in which Ironic deletes a node in any state
// without cleaning it or touching its power.
func (n *nodeRun) unregister(ctx context.Context) error {
	if n.node.Protected {
		return n.stepError(Remove, refuse("it is protected; clear that first, or set on_destroy = \"forget\""))
	}
	remove := func() error { return n.Client.Nodes().Delete(ctx, n.node.UUID) }
	if n.status.Maintenance {
		return remove()
	}
	if err := n.reach(ctx, Settle); err != nil {
		return err
	}
	return n.duringMaintenance(ctx, remove)
}
