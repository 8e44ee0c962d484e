package provision

import (
	"context"
	"errors"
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

// rebuild writes a new system over a host's root disk, or finishes an earlier
// run's rebuild to the same content. The claim stays, so that state still
// matches wherever the run is cut.
func (p *Provisioner) rebuild(ctx context.Context, nodeUUID, claim string, deployment Deployment) (*ironic.Node, error) {
	if err := p.Client.Supports(ctx, deployment.Transition(ironic.VerbRebuild)); err != nil {
		return nil, err
	}
	n, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	n.permit = deployment.Permit
	d := &deployAttempt{nodeRun: n, Deployment: deployment}
	d.marker = deploymentMarker{markerHeader: newHeader(deployment.Digest(nodeUUID)), Phase: phaseRebuilding}
	d.marker.Claim = claim
	if err := d.withRetries(ctx, d.tryRebuild); err != nil {
		return nil, err
	}
	return d.node, nil
}

func (d *deployAttempt) tryRebuild(ctx context.Context) error {
	if err := d.reach(ctx, Settle); err != nil {
		return err
	}
	if err := d.rereadIfMoved(ctx); err != nil {
		return err
	}
	earlier, err := deploymentMarkerOf(d.node)
	if err != nil {
		return err
	}
	if earlier.claim() != d.marker.Claim {
		return notOurs(d.node)
	}
	if d.hasContentOf(earlier) && d.node.State == ironic.Active &&
		(earlier.Phase == phaseDone || earlier.rebuildBegan(d.node)) {
		d.marker.Instance = earlier.Instance
		return d.complete(ctx, d.marker.Claim)
	}

	if err := d.pass(Rebuild, ironic.VerbRebuild); err != nil {
		return err
	}
	if d.node.Protected {
		if d.Protected == nil || *d.Protected {
			return d.stepError(Rebuild, refuse("it is protected; set protected = false"))
		}
		if err := d.patchDeployment(ctx, nil, d.Protected); err != nil {
			return err
		}
	}
	before := d.node.InstanceInfo()
	if err := d.stage(ctx, Rebuild, earlier); err != nil {
		return err
	}
	err = d.reachWith(ctx, Rebuild, d.Transition(ironic.VerbRebuild))
	if wasRefused(ctx, err) {
		return errors.Join(err, d.restoreStaged(ctx, before))
	}
	if err != nil {
		return err
	}
	return d.complete(ctx, d.marker.Claim)
}

// reimage undeploys a host and deploys it again, or finishes an earlier run's
// reimage. Like rebuild, it keeps the claim.
func (p *Provisioner) reimage(ctx context.Context, nodeUUID, claim string, deployment Deployment) (*ironic.Node, error) {
	n, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	earlier, _ := deploymentMarkerOf(n.node) // ownDeployment has read it.
	resumes := earlier != nil && earlier.Phase == phaseReimaging && (n.node.State == ironic.DeployFailed || deployment.HasDigest(nodeUUID, earlier.Digest))
	if !resumes {
		if err := p.Undeploy(ctx, nodeUUID, claim, deployment.Permit); err != nil {
			return nil, err
		}
	}
	marker := deploymentMarker{markerHeader: newHeader(""), Phase: phaseReimaging}
	marker.Claim = claim
	claimed, err := p.deploy(ctx, nodeUUID, deployment, marker)
	if err != nil {
		return nil, err
	}
	return claimed.Node, nil
}

// move undeploys one host and deploys another. If it fails between the two, the
// next refresh finds the first undeployed, and a create resumes the second.
func (p *Provisioner) move(ctx context.Context, update DeploymentUpdate) (*Claimed, error) {
	to, err := p.Client.Nodes().Get(ctx, update.To)
	if err != nil {
		return nil, err
	}
	if to.State.Deployed() {
		return nil, fmt.Errorf("host %s was not undeployed, because node %s", update.Have.Label(), plan.Occupied(SiteOf(to)))
	}
	if err := p.Undeploy(ctx, update.Have.UUID, update.Have.Claim, update.Permit); err != nil {
		return nil, err
	}
	update.Permit = update.ToPermit
	return p.Deploy(ctx, update.To, update.Deployment)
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
