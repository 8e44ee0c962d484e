package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// NodeRemoval says what a node's destroy was planned to do.
type NodeRemoval struct {
	UUID, Claim string
	// Unregister drops the record even of a running host, which keeps running.
	Unregister bool
	// UnfinishedDeployment is the claim of the only deployment that may be undeployed.
	UnfinishedDeployment string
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
	marker, err := nodeMarkerOf(node)
	if err != nil {
		return err
	}
	if marker.takenFrom(removal.Claim) {
		return notOurs(node)
	}
	j := p.journey(node)
	if node.State.Deployed() {
		if removal.Unregister {
			return j.unregister(ctx)
		}
		deployment, err := deploymentMarkerOf(node)
		if err != nil {
			return err
		}
		if deployment != nil && deployment.Phase == phaseDeploying && deployment.Claim == removal.UnfinishedDeployment {
			if err := j.undeploy(ctx); err != nil {
				return err
			}
		}
	}
	if err := j.awaitLiveCleaning(ctx); err != nil {
		return j.stopped(ctx, Remove, err)
	}
	if err := j.reach(ctx, Remove); err != nil {
		return err
	}
	if err := j.rereadIfMoved(ctx); err != nil {
		return err
	}
	if err := j.release(ctx); err != nil {
		return err
	}

	err = p.Client.Nodes().Delete(ctx, node.UUID)
	if ironic.KindOf(err) == ironic.Conflict && j.status.State == ironic.Available {
		// Some installations forbid deleting an available node.
		if err := j.reread(ctx); err != nil {
			return err
		}
		if err := j.reach(ctx, Withdraw); err != nil {
			return err
		}
		return p.Client.Nodes().Delete(ctx, node.UUID)
	}
	return err
}

// release takes back our own hold on a node that runs nothing.
func (j *journey) release(ctx context.Context) error {
	if j.node.InstanceUUID == "" {
		return nil
	}
	if j.node.AllocationUUID != "" {
		allocation, err := j.Client.Allocations().Get(ctx, j.node.AllocationUUID)
		switch {
		case ironic.KindOf(err) == ironic.NotFound:
			return nil
		case err != nil:
			return err
		case allocation.Extra()[MarkerKey] == nil:
			return fmt.Errorf("node %s is reserved by allocation %s, which the provider did not make. Delete that allocation first", j.node.Label(), allocation.UUID)
		}
		return j.Client.Allocations().Delete(ctx, allocation.UUID)
	}
	staged, err := deploymentMarkerOf(j.node)
	if err != nil {
		return err
	}
	if staged == nil || staged.Instance != j.node.InstanceUUID {
		return fmt.Errorf("node %s is reserved for instance %s by someone else. Clear its instance_uuid first, or set on_destroy = \"forget\"", j.node.Label(), j.node.InstanceUUID)
	}
	return j.unstage(ctx, staged.Claim)
}

// unregister uses maintenance, in which Ironic deletes a node in any state
// without cleaning it or touching its power.
func (j *journey) unregister(ctx context.Context) error {
	if j.node.Protected {
		return j.stepError(Remove, refuse("it is protected; clear that first, or set on_destroy = \"forget\""))
	}
	remove := func() error { return j.Client.Nodes().Delete(ctx, j.node.UUID) }
	if j.status.Maintenance {
		return remove()
	}
	if err := j.reach(ctx, Settle); err != nil {
		return err
	}
	return j.duringMaintenance(ctx, remove)
}
