package deployment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Change is a planned change to a deployment in state.
type Change struct {
	Spec
	Method plan.Method
	Have   plan.Deployed
	// To and ToPermit are the other host of plan.ByMove.
	To       string
	ToPermit plan.Permit
	// Timeout bounds the work. The wait for a turn has its own.
	Timeout time.Duration
}

// Update carries out an update's step. It returns nil if the step left the host as it was last seen.
func Update(ctx context.Context, run *provision.Run, update Change) (*provision.Claimed, error) {
	bounded, cancel := context.WithTimeout(ctx, update.Timeout)
	defer cancel()
	if update.Method != plan.ByReimage && update.Method != plan.ByMove && update.Method != plan.ByRecovering {
		if err := updateVIFs(bounded, run, update.Have, update.VIFs); err != nil {
			return nil, err
		}
	}
	if update.Method.Deploys() || update.Method == plan.ByFinishing {
		return redeploy(ctx, run, update)
	}
	if update.Method == plan.ByRecovering {
		node, err := adoptAgain(bounded, run, update.Have, update.Spec)
		if err == nil {
			err = setVIFs(bounded, run.Host(node), update.VIFs, nil)
		}
		return &provision.Claimed{Node: node, Claim: update.Have.Claim}, err
	}
	return nil, adjust(bounded, run, update.Have, update.Spec)
}

// ownDeployment reads a node that must still run the system with this claim.
func ownDeployment(ctx context.Context, run *provision.Run, nodeUUID, claim string) (*provision.Host, error) {
	node, err := run.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return nil, err
	}
	if !node.State.Deployed() {
		return nil, fmt.Errorf("node %s is %q: it has been undeployed since the plan was made; plan again", node.Label(), node.State)
	}
	mark, err := marker.OfDeployment(node)
	if err == nil && !mark.HeldBy(claim, node) {
		err = provision.NotOurs(node)
	}
	return run.Host(node), err
}

// adjust changes a deployment without touching the host: its protection, its group, and
// keys of instance_info that give another address for the same image.
func adjust(ctx context.Context, run *provision.Run, have plan.Deployed, deployment Spec) error {
	moved, protected, membership := have.MovedKeys(deployment.InstanceInfo), deployment.Protected, deployment.Rollout.Membership()
	if have.TearingDown || (len(moved) == 0 && (protected == nil || *protected == have.Protected) && (have.Taken || have.Membership == membership.Text())) {
		return nil
	}
	h, err := ownDeployment(ctx, run, have.UUID, have.Claim)
	if err != nil {
		return err
	}
	if err := h.SetMembership(ctx, membership); err != nil {
		return err
	}
	return patchDeployment(ctx, h, moved, protected)
}

func patchDeployment(ctx context.Context, h *provision.Host, moved ironic.Document, protected *bool) error {
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if protected != nil {
			patch.Field(node.Fields, "protected", *protected)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: moved, Resend: slices.Collect(maps.Keys(moved))})
		return patch, err
	})
}
