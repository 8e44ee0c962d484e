package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// redeploy puts other content in place, in the host's turn if that takes it down.
func (p *Provisioner) redeploy(ctx context.Context, update DeploymentUpdate) (claimed *Claimed, err error) {
	n, err := p.ownDeployment(ctx, update.Have.UUID, update.Have.Claim)
	if err != nil {
		return nil, err
	}
	n.permit = update.Permit
	joining, cancel := context.WithTimeout(ctx, update.Timeout)
	defer cancel()
	if err := n.setMembership(joining, update.Rollout.Membership()); err != nil {
		return nil, err
	}
	host, work := n.member(update.Rollout), func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, update.Timeout)
		defer cancel()
		claimed, err = n.takeStep(ctx, update)
		return err
	}
	if !n.goesDownFor(update) {
		err = n.withoutTurn(host, rollout.Up, work)
		return claimed, err
	}

	goal, verb, writes := Undeploy, ironic.VerbUndeploy, ironic.VerbDeploy
	if update.Step == plan.StepRebuild {
		goal, verb, writes = Rebuild, ironic.VerbRebuild, ironic.VerbRebuild
	}
	host.Rehearse = func(ctx context.Context) error {
		if err := n.reread(ctx); err != nil {
			return err
		}
		if step := Next(n.status, goal, ""); step.Action == Refuse {
			return n.stepError(goal, step)
		}
		if err := n.pass(goal, verb); err != nil {
			return err
		}
		if update.Step == plan.StepMove {
			return p.rehearseMove(ctx, update)
		}
		return n.rehearse(ctx, update.Deployment, writes)
	}
	err = n.inTurn(ctx, host, rollout.Up, work)
	return claimed, err
}

// goesDownFor is false for a host that is down already, or that has the update's content.
func (n *nodeRun) goesDownFor(update DeploymentUpdate) bool {
	mark, _ := marker.OfDeployment(n.node) // ownDeployment has read it.
	switch {
	case update.Step == plan.StepMove:
		return true
	case update.Step == plan.StepAwaitReady || n.node.State == ironic.DeployFailed:
		return false
	case mark == nil || !update.HasDigest(n.node.UUID, mark.Digest):
		return true
	case update.Step == plan.StepRebuild:
		return mark.Phase != marker.Finished && !(mark.Phase == marker.Rebuilding && mark.Stage(n.node) == marker.Begun)
	default:
		return mark.Phase != marker.Reimaging
	}
}

func (n *nodeRun) takeStep(ctx context.Context, update DeploymentUpdate) (*Claimed, error) {
	var (
		have = update.Have
		node *ironic.Node
		err  error
	)
	switch update.Step {
	case plan.StepMove:
		return n.move(ctx, update)
	case plan.StepReimage:
		node, err = n.reimage(ctx, have.UUID, have.Claim, update.Deployment)
	case plan.StepRebuild:
		node, err = n.rebuild(ctx, have.UUID, have.Claim, update.Deployment)
	default:
		node, err = n.finishWhenReady(ctx, have.Claim, update.Deployment)
	}
	return &Claimed{Node: node, Claim: have.Claim}, err
}

// finishWhenReady is for a host that has its new system, and that no run has seen ready.
func (n *nodeRun) finishWhenReady(ctx context.Context, claim string, deployment Deployment) (*ironic.Node, error) {
	earlier, _ := marker.OfDeployment(n.node) // ownDeployment has read it.
	if earlier == nil {
		return nil, notOurs(n.node)
	}
	d := &deployAttempt{nodeRun: n, Deployment: deployment, mark: *earlier}
	d.mark.Digest = deployment.Digest(n.node.UUID)
	err := d.complete(ctx, claim)
	return d.node, err
}
