package deployment

import (
	"cmp"
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Removal is a deployment's destroy.
type Removal struct {
	Have    plan.Deployed
	Permit  plan.Permit
	Rollout rollout.Settings
	// ComesBack says that the destroy is half of a replacement on the same host.
	ComesBack bool
	// Replaced says that it is deployed again, on this host or another.
	Replaced bool
}

// Delete undeploys a host. One that comes back stays in its group, and goes
// down only if there is room now: a destroy cannot wait for the creates that follow it.
func Delete(ctx context.Context, run *provision.Run, removal Removal) error {
	have := removal.Have
	if have.Membership == "" {
		return undeploy(ctx, run, have.UUID, have.Claim, removal.Permit.ForDestroy())
	}
	node, err := run.Client.Nodes().Get(ctx, have.UUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	if mark, err := marker.OfDeployment(node); err != nil || !mark.HeldBy(have.Claim, node) {
		return cmp.Or(err, provision.NotOurs(node))
	}
	h := run.Permitted(node, removal.Permit)
	if removal.ComesBack && h.NeedsTurn(ironic.VerbUndeploy) && removal.Rollout.Group != "" {
		host := h.Member(removal.Rollout)
		host.Impatient = true
		return h.InTurn(ctx, host, rollout.Down, func() error { return undeploy(ctx, run, have.UUID, have.Claim, removal.Permit) })
	}
	if removal.Replaced && !removal.ComesBack && removal.Rollout.Group != "" {
		run.Rollouts.AwaitReplacement(h.Member(removal.Rollout))
	}
	// It leaves first, so that a run which is killed leaves no member that would be down for ever.
	if !removal.ComesBack && h.Status.Running() == "" {
		if err := h.SetMembership(ctx, marker.Membership{}); err != nil {
			return err
		}
	}
	if err := undeploy(ctx, run, have.UUID, have.Claim, removal.Permit.ForDestroy()); err != nil || removal.ComesBack {
		return err
	}
	return leaveGroup(ctx, h)
}

func leaveGroup(ctx context.Context, h *provision.Host) error {
	if err := h.Reread(ctx); err != nil {
		return err
	}
	return h.SetMembership(ctx, marker.Membership{})
}

// undeploy takes the system with this claim off a host, and waits for the
// cleaning. It returns ErrNotOurs, and does nothing, if the host runs another.
// Ironic deletes the host's allocation on the way, so that is made again.
func undeploy(ctx context.Context, run *provision.Run, nodeUUID, claim string, permit plan.Permit) error {
	release, err := run.Locks.ForUndeploy(ctx, nodeUUID)
	if err != nil {
		return err
	}
	defer release()

	node, err := run.Client.Nodes().Get(ctx, nodeUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	mark, err := marker.OfDeployment(node)
	if err != nil {
		return err
	}
	if node.State.Deployed() && !mark.HeldBy(claim, node) {
		return provision.NotOurs(node)
	}
	return allocation.UndeployKeeping(ctx, run.Permitted(node, permit))
}
