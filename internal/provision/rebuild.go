package provision

import (
	"context"
	"errors"
	"maps"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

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
	d.mark = marker.Deployment{Header: marker.NewHeader(deployment.Digest(nodeUUID)), Phase: marker.Rebuilding}
	d.mark.Claim = claim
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
	earlier, err := marker.OfDeployment(d.node)
	if err != nil {
		return err
	}
	if earlier.Owner() != d.mark.Claim {
		return notOurs(d.node)
	}
	if d.hasContentOf(earlier) && d.node.State == ironic.Active &&
		(earlier.Phase == marker.Finished || (earlier.Phase == marker.Rebuilding && earlier.Stage(d.node) == marker.Begun)) {
		d.mark.Instance = earlier.Instance
		return d.complete(ctx, d.mark.Claim)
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
	return d.complete(ctx, d.mark.Claim)
}

// restoreStaged puts back what staging a rebuild changed, so that the node again describes the system that it runs.
func (d *deployAttempt) restoreStaged(ctx context.Context, before ironic.Document) error {
	if err := d.reread(ctx); err != nil {
		return err
	}
	keys := ironic.Keys{Wanted: maps.Clone(before), Dropped: append([]string{marker.Key}, d.mark.Keys...)}
	maps.DeleteFunc(keys.Wanted, func(_ string, value any) bool { return value == nil || ironic.IsMasked(value) })
	return d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if current, err := marker.OfDeployment(node); current == nil || current.Since != node.StateChangedAt {
			return nil, err
		}
		err = patch.Keys(node.Fields, "instance_info", keys)
		return patch, err
	})
}
