package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// ownDeployment reads a node that must still run the system with this claim.
func (p *Provisioner) ownDeployment(ctx context.Context, nodeUUID, claim string) (*journey, error) {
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
	return p.journey(node), err
}

// Rebuild writes a new system over a host's root disk, or finishes an earlier
// run's rebuild to the same content. The claim stays, so that state still
// matches wherever the run is cut.
func (p *Provisioner) Rebuild(ctx context.Context, nodeUUID, claim string, deployment Deployment) (*ironic.Node, error) {
	if err := deployment.CheckSupport(ctx, p.Client); err != nil {
		return nil, err
	}
	j, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	r := &rollout{journey: j, Deployment: deployment}
	r.marker = deploymentMarker{markerHeader: newHeader(deployment.digest(nodeUUID)), Phase: phaseRebuilding}
	r.marker.Claim = claim
	if err := r.withRetries(ctx, r.rebuild); err != nil {
		return nil, err
	}
	return r.node, nil
}

func (r *rollout) rebuild(ctx context.Context) error {
	if err := r.reach(ctx, Settle); err != nil {
		return err
	}
	if err := r.rereadIfMoved(ctx); err != nil {
		return err
	}
	earlier, err := deploymentMarkerOf(r.node)
	if err != nil {
		return err
	}
	if earlier.claim() != r.marker.Claim {
		return notOurs(r.node)
	}
	if earlier != nil && earlier.Digest == r.marker.Digest && r.node.State == ironic.Active &&
		(earlier.Phase == phaseDone || earlier.rebuildBegan(r.node)) {
		r.marker.Instance = earlier.Instance
		return r.complete(ctx, r.marker.Claim)
	}

	if r.node.Protected {
		if r.Protected == nil || *r.Protected {
			return r.stepError(Rebuild, refuse("it is protected; set protected = false"))
		}
		if err := r.adjust(ctx, nil, r.Protected); err != nil {
			return err
		}
	}
	if err := r.stage(ctx, Rebuild, earlier); err != nil {
		return err
	}
	if err := r.reachWith(ctx, Rebuild, r.transition(ironic.VerbRebuild)); err != nil {
		return err
	}
	return r.complete(ctx, r.marker.Claim)
}

// Adjust changes a deployment without touching the host: its protection, and
// keys of instance_info that give another address for the same image.
func (p *Provisioner) Adjust(ctx context.Context, nodeUUID, claim string, moved ironic.Document, protected *bool) error {
	j, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return err
	}
	return j.adjust(ctx, moved, protected)
}

func (j *journey) adjust(ctx context.Context, moved ironic.Document, protected *bool) error {
	return j.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if protected != nil {
			patch.Field(node.Fields, "protected", *protected)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: moved})
		return patch, err
	})
}
