package provision

import (
	"context"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// This file is the gate: the only code that sends Ironic a verb. A Host
// starts with no permit, so a new path can neither write a disk nor reboot a
// host until a plan allows it.

// Permitted returns a Host that may send the verbs which the permit allows.
func (r *Run) Permitted(node *ironic.Node, permit plan.Permit) *Host {
	h := r.Host(node)
	h.Permit = permit
	return h
}

// Pass fails unless the permit covers this verb on this machine. Work that
// prepares a verb calls it first too, so that a refusal leaves nothing behind.
func (h *Host) Pass(goal Goal, verb ironic.Verb) error {
	status := h.Status
	for {
		reason := h.Permit.Refusal(h.Node, status, verb)
		if reason == "" {
			return nil
		}
		before, _ := h.Run.earlierStamps.Load(moment{h.Node.UUID, status.StateChangedAt})
		if before == nil {
			return h.StepError(goal, Refusal("%s", reason))
		}
		status.StateChangedAt = fmt.Sprint(before)
	}
}

// moment is a node at one provision_updated_at.
type moment struct{ node, stamp string }

// passSteps is Pass for a verb together with its steps.
func (h *Host) passSteps(goal Goal, transition ironic.Transition) error {
	if reason := h.Permit.StepRefusal(transition); reason != "" {
		return h.StepError(goal, Refusal("%s", reason))
	}
	return h.Pass(goal, transition.Verb)
}

// passNow is Pass for the moment of sending, by which a running host must also have its turn.
func (h *Host) passNow(goal Goal, transition ironic.Transition) error {
	if err := h.passSteps(goal, transition); err != nil || !h.Permit.NeedsTurn(transition.Verb) {
		return err
	}
	return h.requireTurn(goal)
}

func (h *Host) requireTurn(goal Goal) error {
	if _, hasTurn := h.Run.turns.Load(h.Node.UUID); h.Status.State == ironic.Active && !hasTurn {
		return h.StepError(goal, Refusal("it runs a system and has not been given its turn, so it was left as it is. Plan again"))
	}
	return nil
}

// DetachVIF detaches a VIF. That can take a running host off its network, so the gate allows it only in the host's turn.
func (h *Host) DetachVIF(ctx context.Context, id string) error {
	if err := h.requireTurn("detach a VIF"); err != nil {
		return err
	}
	return h.Client.DetachVIF(ctx, h.Node.UUID, id)
}

// transition sends a provision verb, if the gate allows it. It reports false if someone else moved the node first.
func (h *Host) transition(ctx context.Context, goal Goal, transition ironic.Transition) (started bool, err error) {
	if err := h.passNow(goal, transition); err != nil {
		return false, err
	}
	if err := h.checkPolled(goal, transition); err != nil {
		return false, err
	}
	h.avoidOwnLock(ctx)
	if err := h.readyAgent(ctx, goal, transition); err != nil {
		return false, err
	}
	h.Client.Logf(ctx, "asking Ironic to %s %s", transition.Verb.Words(), h.Node.Label())
	if started, err = h.Client.Transition(ctx, h.Node.UUID, h.Status, transition); started {
		h.Permit = h.Permit.Used()
	}
	return started, err
}

func (h *Host) startPower(ctx context.Context, goal Goal, target ironic.Verb, timeout time.Duration) error {
	if err := h.passNow(goal, ironic.Transition{Verb: target}); err != nil {
		return err
	}
	return h.sendPower(ctx, target, timeout)
}

func (h *Host) sendPower(ctx context.Context, target ironic.Verb, timeout time.Duration) error {
	h.avoidOwnLock(ctx)
	h.Client.Logf(ctx, "asking Ironic for %q of %s", target, h.Node.Label())
	return h.Client.StartPower(ctx, h.Node, target, timeout)
}

// The two changes below need no permit of their own, and are never sent to a deployed host. They come just before a
// permitted verb that reboots the host anyway, or they end an agent whose node is being deleted.

const goalPowerOff Goal = "power it off"

func (h *Host) requireIdle(goal Goal) error {
	if h.Status.State.Deployed() {
		return h.StepError(goal, AmidDeployment(h.Status, goal))
	}
	return nil
}

func (h *Host) powerOffIdle(ctx context.Context) error {
	if err := h.requireIdle(goalPowerOff); err != nil {
		return err
	}
	if err := h.sendPower(ctx, ironic.VerbPowerOff, 0); err != nil {
		return err
	}
	return h.awaitPower(ctx, goalPowerOff, ironic.VerbPowerOff)
}

func (h *Host) startSecureBootOff(ctx context.Context, goal Goal) error {
	if err := h.requireIdle(goal); err != nil {
		return err
	}
	h.Client.Logf(ctx, "asking Ironic to turn off the secure boot of %s", h.Node.Label())
	return h.Client.StartSecureBoot(ctx, h.Node.UUID, false)
}
