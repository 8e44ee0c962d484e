package provision

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// DeploymentUpdate is a planned change to a deployment in state.
type DeploymentUpdate struct {
	Deployment
	Step plan.Step
	Have plan.Deployed
	// To and ToPermit are the other host of plan.StepMove.
	To       string
	ToPermit plan.Permit
	// Timeout bounds the work. The wait for a turn has its own.
	Timeout time.Duration
}

// UpdateDeployment carries out an update's step. It returns nil if the step left the host as it was last seen.
func (p *Provisioner) UpdateDeployment(ctx context.Context, update DeploymentUpdate) (*Claimed, error) {
	bounded, cancel := context.WithTimeout(ctx, update.Timeout)
	defer cancel()
	if update.Step != plan.StepReimage && update.Step != plan.StepMove && update.Step != plan.StepRecover {
		if err := p.updateVIFs(bounded, update.Have, update.VIFs); err != nil {
			return nil, err
		}
	}
	if update.Step.Deploys() || update.Step == plan.StepAwaitReady {
		return p.redeploy(ctx, update)
	}
	if update.Step == plan.StepRecover {
		node, err := p.adoptAgain(bounded, update.Have, update.Deployment)
		if err == nil {
			err = p.nodeRun(node).setVIFs(bounded, update.VIFs, nil)
		}
		return &Claimed{Node: node, Claim: update.Have.Claim}, err
	}
	return nil, p.adjust(bounded, update.Have, update.Deployment)
}

// ownDeployment reads a node that must still run the system with this claim.
func (p *Provisioner) ownDeployment(ctx context.Context, nodeUUID, claim string) (*nodeRun, error) {
	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return nil, err
	}
	if !node.State.Deployed() {
		return nil, fmt.Errorf("node %s is %q: it has been undeployed since the plan was made; plan again", node.Label(), node.State)
	}
	mark, err := marker.OfDeployment(node)
	if err == nil && !mark.HeldBy(claim, node) {
		err = notOurs(node)
	}
	return p.nodeRun(node), err
}

// adjust changes a deployment without touching the host: its protection, its group, and
// keys of instance_info that give another address for the same image.
func (p *Provisioner) adjust(ctx context.Context, have plan.Deployed, deployment Deployment) error {
	moved, protected, membership := have.MovedKeys(deployment.InstanceInfo), deployment.Protected, deployment.Rollout.Membership()
	if have.TearingDown || (len(moved) == 0 && (protected == nil || *protected == have.Protected) && (have.Taken || have.Membership == membership.Text())) {
		return nil
	}
	n, err := p.ownDeployment(ctx, have.UUID, have.Claim)
	if err != nil {
		return err
	}
	if err := n.setMembership(ctx, membership); err != nil {
		return err
	}
	return n.patchDeployment(ctx, moved, protected)
}

func (n *nodeRun) patchDeployment(ctx context.Context, moved ironic.Document, protected *bool) error {
	return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if protected != nil {
			patch.Field(node.Fields, "protected", *protected)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: moved, Resend: slices.Collect(maps.Keys(moved))})
		return patch, err
	})
}
