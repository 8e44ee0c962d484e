package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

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

// Rebuild writes a new system over a host's root disk, or finishes an earlier
// run's rebuild to the same content. The claim stays, so that state still
// matches wherever the run is cut.
func (p *Provisioner) Rebuild(ctx context.Context, nodeUUID, claim string, deployment Deployment) (*ironic.Node, error) {
	if err := deployment.CheckSupport(ctx, p.Client); err != nil {
		return nil, err
	}
	n, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	d := &deployAttempt{nodeRun: n, Deployment: deployment}
	d.marker = deploymentMarker{markerHeader: newHeader(deployment.digest(nodeUUID)), Phase: phaseRebuilding}
	d.marker.Claim = claim
	if err := d.withRetries(ctx, d.rebuild); err != nil {
		return nil, err
	}
	return d.node, nil
}

func (d *deployAttempt) rebuild(ctx context.Context) error {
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
	if earlier != nil && earlier.Digest == d.marker.Digest && d.node.State == ironic.Active &&
		(earlier.Phase == phaseDone || earlier.rebuildBegan(d.node)) {
		d.marker.Instance = earlier.Instance
		return d.complete(ctx, d.marker.Claim)
	}

	if d.node.Protected {
		if d.Protected == nil || *d.Protected {
			return d.stepError(Rebuild, refuse("it is protected; set protected = false"))
		}
		if err := d.adjust(ctx, nil, d.Protected); err != nil {
			return err
		}
	}
	if err := d.stage(ctx, Rebuild, earlier); err != nil {
		return err
	}
	if err := d.reachWith(ctx, Rebuild, d.transition(ironic.VerbRebuild)); err != nil {
		return err
	}
	return d.complete(ctx, d.marker.Claim)
}

// Adjust changes a deployment without touching the host: its protection, and
// keys of instance_info that give another address for the same image.
func (p *Provisioner) Adjust(ctx context.Context, nodeUUID, claim string, moved ironic.Document, protected *bool) error {
	n, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return err
	}
	return n.adjust(ctx, moved, protected)
}

func (n *nodeRun) adjust(ctx context.Context, moved ironic.Document, protected *bool) error {
	return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if protected != nil {
			patch.Field(node.Fields, "protected", *protected)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: moved})
		return patch, err
	})
}
