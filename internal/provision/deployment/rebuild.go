package deployment

import (
	"context"
	"maps"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// rebuild writes the content over a host's root disk, or waits for an earlier run's rebuild to the same content.
func (d *attempt) rebuild(ctx context.Context) error { return d.withRetries(ctx, d.tryRebuild) }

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
	if verdict := d.verdict(earlier); verdict == marker.Resume || verdict == marker.Done {
		d.watch(earlier)
		return nil
	}

	if err := d.Pass(provision.Rebuild, ironic.VerbRebuild); err != nil {
		return err
	}
	if d.Node.Protected {
		if d.Protected == nil || *d.Protected {
			return d.StepError(provision.Rebuild, provision.Refusal("it is protected; set protected = false"))
		}
		if err := adjust(ctx, d.Host, nil, d.Protected); err != nil {
			return err
		}
	}
	before := d.Node.InstanceInfo()
	if err := d.stage(ctx, provision.Rebuild, earlier); err != nil {
		return err
	}
	err = d.ReachWith(ctx, provision.Rebuild, d.request(ironic.VerbRebuild))
	if wasRefused(ctx, err) {
		if undoErr := d.restoreStaged(ctx, before); undoErr != nil {
			d.Client.Logf(ctx, "could not take back the preparations for the rebuild of %s: %v", d.Node.Label(), undoErr)
		}
	}
	return err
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
