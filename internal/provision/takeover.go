package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// A deployment that is renamed onto another alias of the provider is destroyed
// and created by two processes at once. Each writes a notice and then reads the
// other's, so at least one of them stops. The notices are in different fields:
// of two patches to one field at the same moment, Ironic may keep only one.

// announceUndeploy is the destroy's half. withdraw takes the notice back.
func (n *nodeRun) announceUndeploy(ctx context.Context) (withdraw func(), err error) {
	ours, _ := marker.OfDeployment(n.node) // The caller has read it already.
	if ours == nil || ours.Phase != marker.Finished || Next(n.status, Undeploy, "").Verb != ironic.VerbUndeploy || n.status.State != ironic.Active {
		return func() {}, nil
	}
	if err := n.pass(Undeploy, ironic.VerbUndeploy); err != nil {
		return func() {}, err
	}
	set := func(ctx context.Context, undeploying bool) error {
		return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			current, err := marker.OfDeployment(node)
			if current != nil && current.Undeploying != undeploying && node.State == ironic.Active {
				patch.Add(marker.DeploymentPath+"/undeploying", undeploying)
			}
			return patch, err
		})
	}
	withdraw = func() {
		ctx, cancel := withGraceAfterCancel(ctx)
		defer cancel()
		if n.reread(ctx) == nil {
			_ = set(ctx, false) // Left set, it only makes a takeover ask for an import.
		}
	}
	if err := set(ctx, true); err != nil {
		return withdraw, err
	}
	current, err := marker.OfDeployment(n.node)
	if err != nil || !current.HeldBy(ours.Claim, n.node) || n.node.Extra()[marker.TakeoverKey] == ours.Claim {
		return withdraw, cmp.Or(err, notOurs(n.node))
	}
	return withdraw, nil
}

// takeOver is the create's half: it claims a finished deployment of the same content.
func (d *deployAttempt) takeOver(ctx context.Context, earlier *marker.Deployment) error {
	check := func(node *ironic.Node, claims ...string) error {
		current, err := marker.OfDeployment(node)
		switch {
		case err != nil:
			return err
		case current == nil || current.Undeploying || node.State != ironic.Active:
			return fmt.Errorf("node %s was not taken over, because another resource has begun to undeploy it. "+
				"If this resource was renamed, it needed a moved block. If the host still runs, import it", node.Label())
		case !slices.Contains(claims, current.Claim):
			return notOurs(node)
		default:
			return nil
		}
	}
	if err := d.Rollouts.AwaitReady(ctx, d.node.Label(), d.Rollout.Ready); err != nil {
		return err
	}
	notice := func(keys ironic.Keys) error {
		return d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			err = patch.Keys(node.Fields, "extra", keys)
			return patch, err
		})
	}
	if err := check(d.node, earlier.Claim, d.mark.Claim); err != nil {
		return err
	}
	if earlier.Claim != d.mark.Claim {
		if err := notice(ironic.Keys{Wanted: ironic.Document{marker.TakeoverKey: earlier.Claim}}); err != nil {
			return err
		}
	}
	if err := check(d.node, earlier.Claim, d.mark.Claim); err != nil {
		_ = notice(ironic.Keys{Dropped: []string{marker.TakeoverKey}}) // Left there, it only keeps a destroy from undeploying.
		return err
	}
	err := d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if d.Protected != nil {
			patch.Field(node.Fields, "protected", *d.Protected)
		}
		patch.Add(marker.DeploymentPath+"/claim", d.mark.Claim)
		return patch, check(node, earlier.Claim, d.mark.Claim)
	})
	if err != nil {
		return err
	}
	if err := errors.Join(web.Sleep(ctx, rivalWindow), d.reread(ctx)); err != nil {
		return err
	}
	if err := check(d.node, d.mark.Claim); err != nil {
		return err
	}
	d.takenOver = true
	return errors.Join(d.setMembership(ctx, d.Rollout.Membership()), d.setVIFs(ctx, d.VIFs, nil))
}
