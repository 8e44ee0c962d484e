package provision

import (
	"context"
	"errors"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// member describes the node to its group.
func (n *nodeRun) member(settings rollout.Settings) rollout.Host {
	return rollout.Host{UUID: n.node.UUID, Name: n.node.Label(), Settings: settings, Announce: n.announce, Newcomer: rolloutMarkerOf(n.node).Group == ""}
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

func outcomeOf(err error, success rollout.Outcome) rollout.Outcome {
	if err != nil {
		return rollout.Failed
	}
	return success
}

// rehearse checks all that can be checked of a deploy onto this node, while the host still runs.
func (n *nodeRun) rehearse(ctx context.Context, deployment Deployment) error {
	checks := []func() error{
		deployment.Rollout.CheckPrograms,
		func() error { return n.Client.Supports(ctx, deployment.Transition(ironic.VerbDeploy)) },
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
	if !errors.As(err, new(*rollout.NotReadyError)) || d.marker.Phase != phaseDeploying {
		return err
	}
	if markErr := d.reread(ctx); markErr != nil {
		return errors.Join(err, markErr)
	}
	return errors.Join(err, d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := deploymentMarkerOf(node)
		if d.hasContentOf(current) && current.Phase == phaseDeploying && !current.NotReady {
			patch.Add(markerPath+"/not_ready", true)
		}
		return patch, err
	}))
}

// powerInTurn is for a power change that takes a member down. A reboot's turn lasts until the host is ready.
func (n *nodeRun) powerInTurn(ctx context.Context, target ironic.Verb, change func() error) error {
	settings := rolloutMarkerOf(n.node).Settings(ironic.TLS{})
	if !n.needsTurn(target) {
		return change()
	}
	host, success := n.member(settings), rollout.Down
	if target == ironic.VerbReboot || target == ironic.VerbSoftReboot {
		success = rollout.Up
	}
	return n.inTurn(ctx, host, success, func() error {
		err := change()
		if err == nil && success == rollout.Up {
			err = n.Rollouts.AwaitReady(ctx, host.Name, settings.Ready)
		}
		// A power change leaves provision_updated_at alone, so the announcement would stay in force.
		return errors.Join(err, host.Announce(ctx, ""))
	})
}
