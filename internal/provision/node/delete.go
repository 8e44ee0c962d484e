package node

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Removal says what a node's destroy was planned to do.
type Removal struct {
	UUID, Claim string
	// Unregister drops the record even of a running host, which keeps running.
	Unregister bool
	// Undeploys says that the node holds a deployment that no resource has in its state, and DeploymentClaim is that one's.
	Undeploys       bool
	DeploymentClaim string
	// InTurn says that its host is a member of a group in which others stay. SkipHooks is as in Spec.
	InTurn, SkipHooks bool
	Permit            plan.Permit
}

// Delete removes a node from Ironic. It returns ErrNotOurs, and does
// nothing, if another resource has claimed the node.
func Delete(ctx context.Context, run *provision.Run, removal Removal) error {
	err := deleteNode(ctx, run, removal)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	return err
}

func deleteNode(ctx context.Context, run *provision.Run, removal Removal) error {
	node, err := run.Client.Nodes().Get(ctx, removal.UUID)
	if err != nil {
		return err
	}
	mark, err := marker.OfNode(node)
	if err != nil {
		return err
	}
	if mark.TakenFrom(removal.Claim) {
		return provision.NotOurs(node)
	}
	h := run.Permitted(node, removal.Permit)
	if node.State.Deployed() {
		if removal.Unregister {
			return unregister(ctx, h)
		}
		if err := undeployLeftover(ctx, h, removal); err != nil {
			return err
		}
	}
	if err := h.AwaitLiveCleaning(ctx); err != nil {
		return h.Stopped(ctx, provision.Remove, err)
	}
	aborts := provision.Next(h.Status, provision.Remove, "").Verb == ironic.VerbAbort
	if err := h.Reach(ctx, provision.Remove); err != nil {
		return err
	}
	if err := h.RereadIfMoved(ctx); err != nil {
		return err
	}
	if err := release(ctx, h); err != nil {
		return err
	}
	h.StopAgent(ctx, aborts)
	if err := h.Bequeath(ctx); err != nil {
		return err
	}

	err = run.Client.Nodes().Delete(ctx, node.UUID)
	if ironic.KindOf(err) == ironic.Conflict && h.Status.State == ironic.Available {
		// Some installations forbid deleting an available node.
		if err := h.Reread(ctx); err != nil {
			return err
		}
		if err := h.Reach(ctx, provision.Withdraw); err != nil {
			return err
		}
		return run.Client.Nodes().Delete(ctx, node.UUID)
	}
	return err
}

// undeployLeftover undeploys a system that a create left unfinished, or that a replacement handed on to no one.
func undeployLeftover(ctx context.Context, h *provision.Host, removal Removal) error {
	left, err := marker.OfDeployment(h.Node)
	if left == nil || !removal.Undeploys || left.Claim != removal.DeploymentClaim || (left.Phase != marker.Deploying && left.HandedOn == "") {
		return err
	}
	if !removal.InTurn {
		return h.Dismantle(ctx, h.TearDown)
	}
	party, err := h.Outside(removal.SkipHooks)
	if err != nil {
		return err
	}
	return h.TakeTurn(ctx, provision.Turn{Reason: marker.ToRemove, Party: party, Goal: provision.Undeploy, Verbs: h.TearDown, Timeout: provision.NoTimeout})
}

// release takes back our own hold on a node that runs nothing.
func release(ctx context.Context, h *provision.Host) error {
	if h.Node.InstanceUUID == "" {
		return nil
	}
	if h.Node.AllocationUUID != "" {
		allocation, err := h.Client.Allocations().Get(ctx, h.Node.AllocationUUID)
		switch {
		case ironic.KindOf(err) == ironic.NotFound:
			return nil
		case err != nil:
			return err
		case allocation.Extra()[marker.Key] == nil:
			return fmt.Errorf("node %s is reserved by allocation %s, which the provider did not make. Delete that allocation first", h.Node.Label(), allocation.UUID)
		}
		return h.Client.Allocations().Delete(ctx, allocation.UUID)
	}
	staged, err := marker.OfDeployment(h.Node)
	if err != nil {
		return err
	}
	if staged == nil || staged.Instance != h.Node.InstanceUUID {
		return fmt.Errorf("node %s is reserved for instance %s by someone else. Clear its instance_uuid first, or set on_destroy = \"forget\"", h.Node.Label(), h.Node.InstanceUUID)
	}
	return h.Unstage(ctx, staged.Claim)
}

// unregister uses maintenance, in which Ironic deletes a node in any state
// without cleaning it or touching its power.
func unregister(ctx context.Context, h *provision.Host) error {
	if h.Node.Protected {
		return h.StepError(provision.Remove, provision.Refusal("it is protected; clear that first, or set on_destroy = \"forget\""))
	}
	remove := func() error { return h.Client.Nodes().Delete(ctx, h.Node.UUID) }
	if h.Status.Maintenance {
		return remove()
	}
	if err := h.Reach(ctx, provision.Settle); err != nil {
		return err
	}
	return h.DuringMaintenance(ctx, remove)
}
