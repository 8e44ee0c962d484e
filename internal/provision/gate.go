package provision

import (
	"context"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// This file is the gate: the only code that sends Ironic a verb. A nodeRun
// starts with no permit, so a new path can neither write a disk nor reboot a
// host until a plan allows it.

// permitted is nodeRun for work that a plan has allowed.
func (p *Provisioner) permitted(node *ironic.Node, permit plan.Permit) *nodeRun {
	n := p.nodeRun(node)
	n.permit = permit
	return n
}

// pass fails unless the permit covers this verb on this machine. Work that
// prepares a verb calls it first too, so that a refusal leaves nothing behind.
func (n *nodeRun) pass(goal Goal, verb ironic.Verb) error {
	status := n.status
	for {
		reason := n.permit.Refusal(n.node, status, verb)
		if reason == "" {
			return nil
		}
		before, _ := n.sameSystem.Load(moment{n.node.UUID, status.StateChangedAt})
		if before == nil {
			return n.stepError(goal, refuse("%s", reason))
		}
		status.StateChangedAt = fmt.Sprint(before)
	}
}

// moment is a node at one provision_updated_at.
type moment struct{ node, stamp string }

// passSteps is pass for a verb together with its steps.
func (n *nodeRun) passSteps(goal Goal, transition ironic.Transition) error {
	if reason := n.permit.StepRefusal(transition); reason != "" {
		return n.stepError(goal, refuse("%s", reason))
	}
	return n.pass(goal, transition.Verb)
}

// needsTurn reports whether a verb would take down a running member of a rollout group.
func (n *nodeRun) needsTurn(verb ironic.Verb) bool {
	return n.status.State == ironic.Active && marker.OfRollout(n.node).Group != "" && n.permit.CountsAgainstBudget(verb)
}

// passNow is pass for the moment of sending, by which a member must also have its turn.
func (n *nodeRun) passNow(goal Goal, transition ironic.Transition) error {
	if err := n.passSteps(goal, transition); err != nil {
		return err
	}
	if _, hasTurn := n.turns.Load(n.node.UUID); n.needsTurn(transition.Verb) && !hasTurn {
		return n.stepError(goal, refuse("it is a member of group %s and has not been given its turn, so it was left as it is. Plan again", marker.OfRollout(n.node).Group))
	}
	return nil
}

// transition reports false if someone else moved the node first.
func (n *nodeRun) transition(ctx context.Context, goal Goal, transition ironic.Transition) (started bool, err error) {
	if err := n.passNow(goal, transition); err != nil {
		return false, err
	}
	if err := n.checkPolled(goal, transition); err != nil {
		return false, err
	}
	n.avoidOwnLock(ctx)
	n.fitFastTrack(ctx, n.node, transition.Verb == ironic.VerbService)
	n.Client.Logf(ctx, "asking Ironic to %s %s", transition.Verb.Words(), n.node.Label())
	if started, err = n.Client.Transition(ctx, n.node.UUID, n.status, transition); started {
		n.permit = n.permit.Used()
	}
	return started, err
}

func (n *nodeRun) startPower(ctx context.Context, goal Goal, target ironic.Verb, timeout time.Duration) error {
	if err := n.passNow(goal, ironic.Transition{Verb: target}); err != nil {
		return err
	}
	n.avoidOwnLock(ctx)
	n.Client.Logf(ctx, "asking Ironic for %q of %s", target, n.node.Label())
	return n.Client.StartPower(ctx, n.node, target, timeout)
}
