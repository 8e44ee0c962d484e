package provision

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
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
}

// UpdateDeployment carries out an update's step. It returns nil if the step left the host as it was last seen.
func (p *Provisioner) UpdateDeployment(ctx context.Context, update DeploymentUpdate) (*Claimed, error) {
	var (
		have = update.Have
		node *ironic.Node
		err  error
	)
	switch update.Step {
	case plan.StepMove:
		return p.move(ctx, update)
	case plan.StepReimage:
		node, err = p.reimage(ctx, have.UUID, have.Claim, update.Deployment)
	case plan.StepRebuild:
		node, err = p.rebuild(ctx, have.UUID, have.Claim, update.Deployment)
	case plan.StepRecover:
		node, err = p.adoptAgain(ctx, have, update.Deployment)
	default:
		return nil, p.adjust(ctx, have, update.Deployment)
	}
	return &Claimed{Node: node, Claim: have.Claim}, err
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
	marker, err := deploymentMarkerOf(node)
	if err == nil && marker.claim() != claim {
		err = notOurs(node)
	}
	return p.nodeRun(node), err
}

// adjust changes a deployment without touching the host: its protection, and
// keys of instance_info that give another address for the same image.
func (p *Provisioner) adjust(ctx context.Context, have plan.Deployed, deployment Deployment) error {
	moved, protected := have.MovedKeys(deployment.InstanceInfo), deployment.Protected
	if have.TearingDown || (len(moved) == 0 && (protected == nil || *protected == have.Protected)) {
		return nil
	}
	n, err := p.ownDeployment(ctx, have.UUID, have.Claim)
	if err != nil {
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
