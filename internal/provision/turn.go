package provision

import (
	"context"
	"errors"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Member describes the node to its group.
func (h *Host) Member(settings rollout.Settings) rollout.Host {
	return rollout.Host{UUID: h.Node.UUID, Name: h.Node.Label(), Settings: settings, Announce: h.announce, Newcomer: marker.OfRollout(h.Node).Group == ""}
}

// InTurn does work that takes a running host down, once the host has passed its checks
// and its group has room. success is how work that succeeds leaves the host.
func (h *Host) InTurn(ctx context.Context, host rollout.Host, success rollout.Outcome, work func() error) error {
	if host.Group == "" {
		if host.Rehearse != nil {
			if err := host.Rehearse(ctx); err != nil {
				return err
			}
		}
		return work()
	}
	end, err := h.Run.Rollouts.Take(ctx, host)
	if err != nil {
		return err
	}
	h.Run.turns.Store(host.UUID, true)
	defer h.Run.turns.Delete(host.UUID)
	err = work()
	end(OutcomeOf(err, success))
	return err
}

// WithoutTurn is inTurn for work that takes no running host down. It does not wait, but the group learns how it ends.
func (h *Host) WithoutTurn(host rollout.Host, success rollout.Outcome, work func() error) error {
	end := h.Run.Rollouts.Resume(host)
	err := work()
	end(OutcomeOf(err, success))
	return err
}

func OutcomeOf(err error, success rollout.Outcome) rollout.Outcome {
	if err != nil {
		return rollout.Failed
	}
	return success
}

// PowerInTurn is for a power change that takes a member down. A reboot's turn lasts until the host is ready.
func (h *Host) PowerInTurn(ctx context.Context, target ironic.Verb, change func() error) error {
	switch {
	case !h.NeedsTurn(target):
		return change()
	case target == ironic.VerbReboot || target == ironic.VerbSoftReboot:
		return h.AsMember(ctx, target, rollout.Up, change)
	default:
		return h.AsMember(ctx, target, rollout.Down, change)
	}
}

// AsMember is inTurn for work outside the host's deployment, which knows only what the node holds of its group.
func (h *Host) AsMember(ctx context.Context, verb ironic.Verb, success rollout.Outcome, work func() error) error {
	host := h.Member(rollout.StoredSettings(marker.OfRollout(h.Node).Membership, web.TLS{}))
	if host.Group == "" {
		return work()
	}
	untilReady := func() error {
		if err := work(); err != nil || success != rollout.Up {
			return err
		}
		return h.Run.Rollouts.AwaitReady(ctx, host.Name, host.Ready)
	}
	if !h.NeedsTurn(verb) {
		return h.WithoutTurn(host, success, untilReady)
	}
	h.Tell("waits for its turn in group %s", host.Group)
	return h.InTurn(ctx, host, success, func() error {
		announcedAt := h.Status.StateChangedAt
		err := untilReady()
		if h.Status.StateChangedAt != announcedAt {
			return err
		}
		// After a power change or a refusal, the announcement would stay in force.
		return errors.Join(err, host.Announce(ctx, ""))
	})
}
