package provision

import (
	"cmp"
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// DeploymentRemoval is a deployment's destroy.
type DeploymentRemoval struct {
	Have    plan.Deployed
	Permit  plan.Permit
	Rollout rollout.Settings
	// ComesBack says that the destroy is half of a replacement on the same host.
	ComesBack bool
	// Replaced says that it is deployed again, on this host or another.
	Replaced bool
}

// DeleteDeployment undeploys a host. One that comes back stays in its group, and goes
// down only if there is room now: a destroy cannot wait for the creates that follow it.
func (p *Provisioner) DeleteDeployment(ctx context.Context, removal DeploymentRemoval) error {
	have := removal.Have
	if have.Membership == "" {
		return p.undeploy(ctx, have.UUID, have.Claim, removal.Permit.ForDestroy())
	}
	node, err := p.Client.Nodes().Get(ctx, have.UUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	if mark, err := marker.OfDeployment(node); err != nil || !mark.HeldBy(have.Claim, node) {
		return cmp.Or(err, notOurs(node))
	}
	n := p.permitted(node, removal.Permit)
	if removal.ComesBack && n.needsTurn(ironic.VerbUndeploy) && removal.Rollout.Group != "" {
		host := n.member(removal.Rollout)
		host.Impatient = true
		return n.inTurn(ctx, host, rollout.Down, func() error { return p.undeploy(ctx, have.UUID, have.Claim, removal.Permit) })
	}
	if removal.Replaced && !removal.ComesBack && removal.Rollout.Group != "" {
		p.Rollouts.AwaitReplacement(n.member(removal.Rollout))
	}
	// It leaves first, so that a run which is killed leaves no member that would be down for ever.
	if !removal.ComesBack && n.status.Running() == "" {
		if err := n.setMembership(ctx, marker.Membership{}); err != nil {
			return err
		}
	}
	if err := p.undeploy(ctx, have.UUID, have.Claim, removal.Permit.ForDestroy()); err != nil || removal.ComesBack {
		return err
	}
	return n.leaveGroup(ctx)
}

func (n *nodeRun) leaveGroup(ctx context.Context) error {
	if err := n.reread(ctx); err != nil {
		return err
	}
	return n.setMembership(ctx, marker.Membership{})
}

// undeploy takes the system with this claim off a host, and waits for the
// cleaning. It returns ErrNotOurs, and does nothing, if the host runs another.
// Ironic deletes the host's allocation on the way, so that is made again.
func (p *Provisioner) undeploy(ctx context.Context, nodeUUID, claim string, permit plan.Permit) error {
	release, err := p.locks.forUndeploy(ctx, nodeUUID)
	if err != nil {
		return err
	}
	defer release()

	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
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
		return notOurs(node)
	}
	n := p.permitted(node, permit)
	if node.AllocationUUID == "" {
		return n.tearDown(ctx)
	}
	allocation, err := p.Client.Allocations().Get(ctx, node.AllocationUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return n.tearDown(ctx) // A running teardown has just deleted it.
	}
	if err != nil {
		return err
	}
	request, err := sameAllocation(allocation, node)
	if err != nil {
		return err
	}
	if node.State.Deployed() && node.Status.Running() == "" && !node.Protected && !node.Maintenance && n.pass(Undeploy, ironic.VerbUndeploy) == nil {
		if err := n.noteAllocation(ctx, &request); err != nil {
			return err
		}
	}
	if err := n.tearDown(ctx); err != nil {
		if n.status.State != ironic.Active {
			p.recordAllocation(ctx, request)
		}
		return err
	}
	return p.restoreAllocation(ctx, request)
}

func (n *nodeRun) tearDown(ctx context.Context) error {
	if n.node.Protected {
		return n.stepError(Undeploy, refuse("it is protected; set protected = false and apply, then try again"))
	}
	if err := n.abortSilentCleaning(ctx); err != nil {
		return err
	}
	withdraw, err := n.announceUndeploy(ctx)
	if err == nil {
		err = n.reach(ctx, Undeploy)
	}
	if err != nil && n.status.State == ironic.Active {
		withdraw()
	}
	return err
}
