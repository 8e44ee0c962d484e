package provision

import (
	"context"
	"errors"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// member describes the node to its group.
func (n *nodeRun) member(settings rollout.Settings) rollout.Host {
	return rollout.Host{UUID: n.node.UUID, Name: n.node.Label(), Settings: settings, Announce: n.announce, Newcomer: marker.OfRollout(n.node).Group == ""}
}

// inTurn does work that takes a running host down, once the host has passed its checks
// and its group has room. success is how work that succeeds leaves the host.
func (n *nodeRun) inTurn(ctx context.Context, host rollout.Host, success rollout.Outcome, work func() error) error {
	if host.Group == "" {
		if host.Rehearse != nil {
			if err := host.Rehearse(ctx); err != nil {
				return err
			}
		}
		return work()
	}
	end, err := n.Rollouts.Take(ctx, host)
	if err != nil {
		return err
	}
	n.turns.Store(host.UUID, true)
	defer n.turns.Delete(host.UUID)
	err = work()
	end(outcomeOf(err, success))
	return err
}

// withoutTurn is inTurn for work that takes no running host down. It does not wait, but the group learns how it ends.
func (n *nodeRun) withoutTurn(host rollout.Host, success rollout.Outcome, work func() error) error {
	end := n.Rollouts.Resume(host)
	err := work()
	end(outcomeOf(err, success))
	return err
}

func outcomeOf(err error, success rollout.Outcome) rollout.Outcome {
	if err != nil {
		return rollout.Failed
	}
	return success
}

// rehearse checks all that can be checked of a deploy onto this node, while the host still runs. verb is the deploy or a rebuild.
func (n *nodeRun) rehearse(ctx context.Context, deployment Deployment, verb ironic.Verb) error {
	checks := []func() error{
		deployment.Rollout.CheckPrograms,
		func() error { return n.Client.Supports(ctx, deployment.Transition(verb)) },
		func() error {
			return FitOf(n.node).Check(ctx, n.Client, deployment.InstanceInfo, deployment.VIFs, verb)
		},
		func() error { return n.checkServed(ctx, deployment.InstanceInfo) },
		func() error { return n.Client.Validate(ctx, n.node.UUID) },
		func() error { return n.Client.AskBMC(ctx, n.node.UUID) },
	}
	n.Client.Logf(ctx, "checking that %s can be deployed", n.node.Label())
	for _, check := range checks {
		if err := check(); err != nil {
			return fmt.Errorf("the deploy of %s would fail, so no host was taken down for it: %w", n.node.Label(), err)
		}
	}
	return nil
}

func (n *nodeRun) checkServed(ctx context.Context, info ironic.Document) error {
	if n.CheckServed == nil {
		return nil
	}
	return n.CheckServed(ctx, append(plan.ImageURLs(info), plan.AgentURLs(n.node)...)...)
}

// awaitReady comes before a deployment is marked as finished, so the next run resumes a wait that was cut.
func (d *deployAttempt) awaitReady(ctx context.Context) error {
	err := d.Rollouts.AwaitReady(ctx, d.node.Label(), d.Rollout.Ready)
	if !errors.As(err, new(*rollout.NotReadyError)) || d.mark.Phase != marker.Deploying {
		return err
	}
	if markErr := d.reread(ctx); markErr != nil {
		return errors.Join(err, markErr)
	}
	return errors.Join(err, d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := marker.OfDeployment(node)
		if d.hasContentOf(current) && current.Phase == marker.Deploying && !current.NotReady {
			patch.Add(marker.DeploymentPath+"/not_ready", true)
		}
		return patch, err
	}))
}

// powerInTurn is for a power change that takes a member down. A reboot's turn lasts until the host is ready.
func (n *nodeRun) powerInTurn(ctx context.Context, target ironic.Verb, change func() error) error {
	switch {
	case !n.needsTurn(target):
		return change()
	case target == ironic.VerbReboot || target == ironic.VerbSoftReboot:
		return n.asMember(ctx, target, rollout.Up, change)
	default:
		return n.asMember(ctx, target, rollout.Down, change)
	}
}

// asMember is inTurn for work outside the host's deployment, which knows only what the node holds of its group.
func (n *nodeRun) asMember(ctx context.Context, verb ironic.Verb, success rollout.Outcome, work func() error) error {
	host := n.member(rollout.StoredSettings(marker.OfRollout(n.node).Membership, web.TLS{}))
	if host.Group == "" {
		return work()
	}
	untilReady := func() error {
		if err := work(); err != nil || success != rollout.Up {
			return err
		}
		return n.Rollouts.AwaitReady(ctx, host.Name, host.Ready)
	}
	if !n.needsTurn(verb) {
		return n.withoutTurn(host, success, untilReady)
	}
	n.tell("waits for its turn in group %s", host.Group)
	return n.inTurn(ctx, host, success, func() error {
		announcedAt := n.status.StateChangedAt
		err := untilReady()
		if n.status.StateChangedAt != announcedAt {
			return err
		}
		// After a power change or a refusal, the announcement would stay in force.
		return errors.Join(err, host.Announce(ctx, ""))
	})
}
