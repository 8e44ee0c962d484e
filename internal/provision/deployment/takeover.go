package deployment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// takeOver claims a finished deployment of the same content. It writes a notice first, which a destroy in another process looks for.
func (d *attempt) takeOver(ctx context.Context, earlier *marker.Deployment) error {
	check := func(node *ironic.Node, claims ...string) error {
		current, err := marker.OfDeployment(node)
		switch {
		case err != nil:
			return err
		case current == nil || current.Undeploying || node.State != ironic.Active:
			return fmt.Errorf("node %s was not taken over, because another resource has begun to undeploy it. "+
				"If this resource was renamed, it needed a moved block. If the host still runs, import it", node.Label())
		case !slices.Contains(claims, current.Claim):
			return provision.NotOurs(node)
		default:
			return nil
		}
	}
	if err := d.lock(); err != nil {
		return err
	}
	if err := d.AwaitReady(ctx, d.Party); err != nil {
		return err
	}
	notice := func(keys ironic.Keys) error {
		return d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			err = patch.Keys(node.Fields, "extra", keys)
			return patch, err
		})
	}
	if err := check(d.Node, earlier.Claim, d.mark.Claim); err != nil {
		return err
	}
	if earlier.Claim != d.mark.Claim {
		if err := notice(ironic.Keys{Wanted: ironic.Document{marker.TakeoverKey: earlier.Claim}}); err != nil {
			return err
		}
	}
	if err := check(d.Node, earlier.Claim, d.mark.Claim); err != nil {
		_ = notice(ironic.Keys{Dropped: []string{marker.TakeoverKey}}) // Left there, it only keeps a destroy from undeploying.
		return err
	}
	err := d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if d.Protected != nil {
			patch.Field(node.Fields, "protected", *d.Protected)
		}
		patch.Add(marker.DeploymentPath+"/claim", d.mark.Claim)
		takeBack(&patch, node)
		return patch, check(node, earlier.Claim, d.mark.Claim)
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(web.Sleep(ctx, rivalWindow), d.Reread(ctx)); err != nil {
		return err
	}
	if err := check(d.Node, d.mark.Claim); err != nil {
		return err
	}
	return cmp.Or(d.SetMembership(ctx, d.Rollout.Membership()), setVIFs(ctx, d.Host, d.VIFs, nil))
}
