package deployment

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// redeploy puts other content in place, in the host's turn if that takes it down.
func redeploy(ctx context.Context, run *provision.Run, update Change) (claimed *provision.Claimed, err error) {
	h, err := ownDeployment(ctx, run, update.Have.UUID, update.Have.Claim)
	if err != nil {
		return nil, err
	}
	h.Permit = update.Permit
	joining, cancel := context.WithTimeout(ctx, update.Timeout)
	defer cancel()
	if err := h.SetMembership(joining, update.Rollout.Membership()); err != nil {
		return nil, err
	}
	host, work := h.Member(update.Rollout), func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, update.Timeout)
		defer cancel()
		claimed, err = takeStep(ctx, h, update)
		return err
	}
	if !goesDownFor(h, update) {
		err = h.WithoutTurn(host, rollout.Up, work)
		return claimed, err
	}

	goal, verb, writes := provision.Undeploy, ironic.VerbUndeploy, ironic.VerbDeploy
	if update.Method == plan.ByRebuild {
		goal, verb, writes = provision.Rebuild, ironic.VerbRebuild, ironic.VerbRebuild
	}
	host.Rehearse = func(ctx context.Context) error {
		if err := h.Reread(ctx); err != nil {
			return err
		}
		if step := provision.Next(h.Status, goal, ""); step.Kind == provision.Refuse {
			return h.StepError(goal, step)
		}
		if err := h.Pass(goal, verb); err != nil {
			return err
		}
		if update.Method == plan.ByMove {
			return rehearseMove(ctx, run, update)
		}
		return rehearse(ctx, h, update.Spec, writes)
	}
	err = h.InTurn(ctx, host, rollout.Up, work)
	return claimed, err
}

// goesDownFor is false for a host that is down already, or that has the update's content.
func goesDownFor(h *provision.Host, update Change) bool {
	mark, _ := marker.OfDeployment(h.Node) // ownDeployment has read it.
	switch {
	case update.Method == plan.ByMove:
		return true
	case update.Method == plan.ByFinishing || h.Node.State == ironic.DeployFailed:
		return false
	case mark == nil || !update.HasDigest(h.Node.UUID, mark.Digest):
		return true
	case update.Method == plan.ByRebuild:
		return mark.Phase != marker.Finished && !(mark.Phase == marker.Rebuilding && mark.Stage(h.Node) == marker.Begun)
	default:
		return mark.Phase != marker.Reimaging
	}
}

func takeStep(ctx context.Context, h *provision.Host, update Change) (*provision.Claimed, error) {
	var (
		have = update.Have
		node *ironic.Node
		err  error
	)
	switch update.Method {
	case plan.ByMove:
		return move(ctx, h, update)
	case plan.ByReimage:
		node, err = reimage(ctx, h.Run, have.UUID, have.Claim, update.Spec)
	case plan.ByRebuild:
		node, err = rebuild(ctx, h.Run, have.UUID, have.Claim, update.Spec)
	default:
		node, err = finishWhenReady(ctx, h, have.Claim, update.Spec)
	}
	return &provision.Claimed{Node: node, Claim: have.Claim}, err
}

// finishWhenReady is for a host that has its new system, and that no run has seen ready.
func finishWhenReady(ctx context.Context, h *provision.Host, claim string, deployment Spec) (*ironic.Node, error) {
	earlier, _ := marker.OfDeployment(h.Node) // ownDeployment has read it.
	if earlier == nil {
		return nil, provision.NotOurs(h.Node)
	}
	d := &attempt{Host: h, Spec: deployment, mark: *earlier}
	d.mark.Digest = deployment.Digest(h.Node.UUID)
	err := d.complete(ctx, claim)
	return d.Node, err
}

// Rehearse checks all that can be checked of a deploy onto this node, while the host still runs. verb is the deploy or a rebuild.
func rehearse(ctx context.Context, h *provision.Host, deployment Spec, verb ironic.Verb) error {
	checks := []func() error{
		deployment.Rollout.CheckPrograms,
		func() error { return h.Client.Supports(ctx, deployment.Transition(verb)) },
		func() error {
			return provision.FitOf(h.Node).Check(ctx, h.Client, deployment.InstanceInfo, deployment.VIFs, verb)
		},
		func() error { return checkServed(ctx, h, deployment.InstanceInfo) },
		func() error { return h.Client.Validate(ctx, h.Node.UUID) },
		func() error { return h.Client.AskBMC(ctx, h.Node.UUID) },
	}
	h.Client.Logf(ctx, "checking that %s can be deployed", h.Node.Label())
	for _, check := range checks {
		if err := check(); err != nil {
			return fmt.Errorf("the deploy of %s would fail, so no host was taken down for it: %w", h.Node.Label(), err)
		}
	}
	return nil
}

func checkServed(ctx context.Context, h *provision.Host, info ironic.Document) error {
	if h.Run.CheckServed == nil {
		return nil
	}
	return h.Run.CheckServed(ctx, append(plan.ImageURLs(info), plan.AgentURLs(h.Node)...)...)
}
