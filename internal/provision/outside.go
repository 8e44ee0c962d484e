package provision

import (
	"context"
	"errors"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// This file is about work on a deployed host that does not come from its deployment, which has the hooks and the check.

// Outside returns the Party for work by a node or an action, from the rollout marker. It fails for a running host whose
// hooks or check only its deployment has, unless skipHooks is set.
func (h *Host) Outside(skipHooks bool) (Party, error) {
	stored := marker.OfRollout(h.Node).Membership
	if h.Status.RunsItsSystem() && stored.NeedsConfiguration() && !skipHooks {
		return Party{}, errors.New("host " + h.Node.Label() + " was left as it is. " + plan.LacksHooks(stored))
	}
	return Party{Rollout: rollout.StoredSettings(stored), outside: true, skipHooks: skipHooks}, nil
}

// NodeWork is the part of a node's update that takes its running host down.
type NodeWork struct {
	Reason marker.Reason
	// Check is run in the preflight. Service runs before any new content is written, and Power runs after that.
	Check, Service func(context.Context) error
	// Power is told whether the host has just booted, which then counts as a reboot.
	Power func(ctx context.Context, booted bool) error
	// EndsDown says that it leaves the host powered off.
	EndsDown bool
	Timeout  time.Duration
}

// Defer leaves a node's work to the turn of its deployment, which Terraform applies after the node.
func (r *Run) Defer(uuid string, work *NodeWork) { r.nodeWork.Store(uuid, work) }

// Deferred returns the work that Defer stored for a node, and forgets it. It returns nil if there is none.
func (r *Run) Deferred(uuid string) *NodeWork {
	stored, _ := r.nodeWork.LoadAndDelete(uuid)
	work, _ := stored.(*NodeWork)
	return work
}

// With returns a turn that does a node's work as well, so that the host goes down only once. work may be nil.
func (h *Host) With(turn Turn, work *NodeWork) Turn {
	if work == nil {
		return turn
	}
	own := turn
	power := func(ctx context.Context) error {
		booted := work.Service != nil || own.Write != nil
		// Cutting the power during a first boot could leave the system half configured.
		if booted && work.EndsDown {
			if err := h.AwaitReady(ctx, own.Party); err != nil {
				return err
			}
		}
		return work.Power(ctx, booted)
	}
	if turn.Reason == "" || turn.Begun {
		turn.Reason = work.Reason
	}
	turn.Begun, turn.SparesBMC, turn.EndsDown, turn.Timeout = false, false, work.EndsDown, turn.Timeout+work.Timeout
	turn.Check = inOrder(work.Check, own.Check)
	// The node's work uses a Host of its own, so this one must read the node again after each part.
	turn.Verbs = inOrder(work.Service, h.Reread, own.Verbs, power, h.Reread)
	return turn
}

// inOrder joins the parts that are not nil, and stops at the first that fails.
func inOrder(parts ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, part := range parts {
			if part == nil {
				continue
			}
			if err := part(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}
