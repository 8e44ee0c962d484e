package deployment

import (
	"context"
	"errors"
	"maps"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// rebuild writes a new system over a host's root disk, or finishes an earlier
// run's rebuild to the same content. The claim stays, so that state still
// matches wherever the run is cut.
func rebuild(ctx context.Context, run *provision.Run, nodeUUID, claim string, deployment Spec) (*ironic.Node, error) {
	if err := run.Client.Supports(ctx, deployment.Transition(ironic.VerbRebuild)); err != nil {
		return nil, err
	}
	h, err := ownDeployment(ctx, run, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	h.Permit = deployment.Permit
	d := &attempt{Host: h, Spec: deployment}
	d.mark = marker.Deployment{Header: marker.NewHeader(deployment.Digest(nodeUUID)), Phase: marker.Rebuilding}
	d.mark.Claim = claim
	if err := d.withRetries(ctx, d.tryRebuild); err != nil {
		return nil, err
	}
	return d.Node, nil
}

func (d *attempt) tryRebuild(ctx context.Context) error {
	if err := d.Reach(ctx, provision.Settle); err != nil {
		return err
	}
	if err := d.RereadIfMoved(ctx); err != nil {
		return err
	}
	earlier, err := marker.OfDeployment(d.Node)
	if err != nil {
		return err
	}
	if earlier.Owner() != d.mark.Claim {
		return provision.NotOurs(d.Node)
	}
	if d.hasContentOf(earlier) && d.Node.State == ironic.Active &&
		(earlier.Phase == marker.Finished || (earlier.Phase == marker.Rebuilding && earlier.Stage(d.Node) == marker.Begun)) {
		d.mark.Instance = earlier.Instance
		return d.complete(ctx, d.mark.Claim)
	}

	if err := d.Pass(provision.Rebuild, ironic.VerbRebuild); err != nil {
		return err
	}
	if d.Node.Protected {
		if d.Protected == nil || *d.Protected {
			return d.StepError(provision.Rebuild, provision.Refusal("it is protected; set protected = false"))
		}
		if err := patchDeployment(ctx, d.Host, nil, d.Protected); err != nil {
			return err
		}
	}
	before := d.Node.InstanceInfo()
	if err := d.stage(ctx, provision.Rebuild, earlier); err != nil {
		return err
	}
	err = d.ReachWith(ctx, provision.Rebuild, d.Transition(ironic.VerbRebuild))
	if wasRefused(ctx, err) {
		return errors.Join(err, d.restoreStaged(ctx, before))
	}
	if err != nil {
		return err
	}
	return d.complete(ctx, d.mark.Claim)
}

// restoreStaged puts back what staging a rebuild changed, so that the node again describes the system that it runs.
func (d *attempt) restoreStaged(ctx context.Context, before ironic.Document) error {
	if err := d.Reread(ctx); err != nil {
		return err
	}
	keys := ironic.Keys{Wanted: maps.Clone(before), Dropped: append([]string{marker.Key}, d.mark.Keys...)}
	maps.DeleteFunc(keys.Wanted, func(_ string, value any) bool { return value == nil || ironic.IsMasked(value) })
	return d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if current, err := marker.OfDeployment(node); current == nil || current.Since != node.StateChangedAt {
			return nil, err
		}
		err = patch.Keys(node.Fields, "instance_info", keys)
		return patch, err
	})
}
