package provision

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Turn is work that takes a host down, or that brings up a host which is down.
type Turn struct {
	Reason marker.Reason
	Party
	// Begun says that there is nothing to take down: the host runs nothing yet, or an earlier run has sent the verbs.
	Begun bool
	// CannotWait makes the turn fail if the budget has no room. It is for the destroy half of a replacement, which Terraform
	// runs before anything that could make room. Replaced says that another host will be deployed in place of this one.
	CannotWait, Replaced bool

	// The preflight checks each of the following that is set. Goal is the goal of the first verb, which the node's state
	// must allow. Write is the content to be written, and Onto is the node that gets it, if that is not this host. SparesBMC
	// skips the check of the BMC. Check is any further check.
	Goal      Goal
	Write     *Write
	Onto      *ironic.Node
	SparesBMC bool
	Check     func(context.Context) error

	// Verbs does the work, and Finish records that it has succeeded. Either may be nil.
	Verbs, Finish func(context.Context) error
	// EndsDown says that the host is meant to stay down, although the Reason alone does not say so.
	EndsDown bool
	// Timeout bounds the verbs and the wait for ready. Waiting for a place does not use it up.
	Timeout time.Duration
}

// NoTimeout is the Timeout of a turn whose work has a limit of its own.
const NoTimeout = time.Duration(math.MaxInt64)

// Party holds the settings with which a host takes its turn, and the other hosts that it takes turns with.
type Party struct {
	Rollout rollout.Settings
	// Peers is as in rollout.Host.
	Peers map[string]marker.Membership
	// GroupHasRun says that the plan knows of a running member that Ironic may not list in the group yet.
	GroupHasRun bool
	// outside says that a node or an action takes the turn, so Rollout has only what the marker holds. skipHooks is the
	// skip_hooks of that node or action.
	outside, skipHooks bool
}

// AwaitReady returns once the host is seen to serve.
func (h *Host) AwaitReady(ctx context.Context, party Party) error {
	if err := h.Run.Rollouts.AwaitReady(ctx, h.member(Turn{Party: party})); err != nil {
		return err
	}
	return h.noteReady(ctx)
}

// TakeTurn is the one way in which a running host goes down. The gate refuses any other.
func (h *Host) TakeTurn(ctx context.Context, turn Turn) (err error) {
	rollouts, member := h.Run.Rollouts, h.member(turn)
	if err := rollouts.CheckPrograms(turn.Rollout); err != nil {
		return fmt.Errorf("host %s was left as it is: %w", member.Name, err)
	}
	if err := h.recallRun(ctx, turn, member); err != nil {
		return err
	}

	// 1. Preflight. A failure here concerns this host alone, so it does not stop the group.
	if !turn.Begun {
		rollouts.Join(member)
		if err := h.preflight(ctx, turn); err != nil {
			return err
		}
	}

	// 2. A place in the budget.
	place, err := h.takePlace(ctx, turn, member)
	if err != nil {
		return err
	}
	defer func() { place.End(turn.outcome(err)) }()

	// 3. rollout.before, and a fresh look at the other members.
	if !turn.Begun {
		if err := h.prepare(ctx, turn, member, place); err != nil {
			return err
		}
	}

	// 4. The verbs.
	limited, cancel := context.WithTimeout(ctx, turn.Timeout)
	defer cancel()
	if !turn.Begun {
		h.Run.turns.Store(member.UUID, true)
	}
	err = inOrder(turn.Verbs)(limited)
	h.Run.turns.Delete(member.UUID)

	// 5. ready, and then rollout.after.
	if err == nil && !turn.endsDown() {
		err = h.AwaitReady(limited, turn.Party)
	}
	if err != nil {
		h.endAnnouncement(ctx)
		return err
	}
	if err := rollouts.After(ctx, member, turn.Reason); err != nil {
		h.endAnnouncement(ctx)
		return &AfterError{Host: member.Name, Err: err}
	}
	return h.finish(ctx, turn)
}

func (t Turn) endsDown() bool { return t.EndsDown || t.Reason.LeavesDown() }

func (t Turn) outcome(err error) rollout.Outcome {
	switch {
	case err != nil:
		return rollout.Failed
	case t.Replaced:
		return rollout.Replaced
	case t.Reason == marker.ToRemove:
		return rollout.Left
	case t.endsDown():
		return rollout.Down
	default:
		return rollout.Up
	}
}

func (h *Host) member(turn Turn) rollout.Host {
	uuid := h.Node.UUID
	// A node or an action has no max_unavailable to raise, so skip_hooks lets any number of hosts without a named group stay
	// down.
	if turn.skipHooks && turn.Rollout.Group == "" && turn.endsDown() {
		turn.Rollout.Budget = rollout.All
	}
	return rollout.Host{
		UUID: uuid, Name: h.Node.Label(), Settings: turn.Rollout, Peers: turn.Peers, CannotWait: turn.CannotWait, TrustsIronic: turn.skipHooks,
		Announce: func(ctx context.Context, announcement string) error { return h.Run.announce(ctx, uuid, announcement) },
	}
}

func (h *Host) takePlace(ctx context.Context, turn Turn, member rollout.Host) (*rollout.Place, error) {
	rollouts := h.Run.Rollouts
	switch {
	case turn.Reason == marker.ToDeploy && turn.Begun:
		return rollouts.Arrive(member, marker.OfRollout(h.Node).Group == ""), nil
	case turn.Begun || !h.Status.RunsItsSystem():
		return rollouts.Hold(member), nil
	}
	// The membership is stored first, because other runs read announcements only from the members of their group.
	if !turn.outside && turn.Reason != marker.ToRemove {
		if err := h.SetMembership(ctx, turn.Rollout.Membership()); err != nil {
			return nil, err
		}
	}
	h.Tell("waits for its turn")
	return rollouts.Take(ctx, member)
}

// prepare notes in Ironic that the turn has begun, and runs rollout.before. The note comes first, so that
// the next apply runs rollout.after for a host that was left drained, even if this run is killed and the edit is undone.
func (h *Host) prepare(ctx context.Context, turn Turn, member rollout.Host, place *rollout.Place) (err error) {
	defer func() {
		if err != nil {
			place.Withdraw(ctx)
		}
	}()
	rollouts := h.Run.Rollouts
	// A reimage is noted even with no hook to run, because an undeploy that fails leaves no other sign of it.
	isNoted := member.HasRollout || member.Ready.IsSet() || turn.Reason == marker.ToReimage
	// Ironic takes no patch during a step.
	if isNoted && !turn.outside && h.Status.Running() == "" {
		if err := h.Run.changeRollout(ctx, member.UUID, func(stored *marker.Rollout, _ *ironic.Node) { stored.Turn = turn.Reason }); err != nil {
			return err
		}
	}
	if len(member.Before) > 0 {
		// Whether the host is down is judged before the hook runs, because a drain may make its check fail.
		isDown := !h.Status.RunsItsSystem() || rollouts.FailsSteadily(ctx, member)
		switch err := rollouts.Before(ctx, member, turn.Reason); {
		case err == nil:
			if err := place.Confirm(ctx); err != nil {
				return err
			}
		case isDown && ctx.Err() == nil:
			h.Client.Logf(ctx, "%s is down already, so its turn goes on although %v", member.Name, err)
		default:
			return fmt.Errorf("host %s was left running, because %w", member.Name, err)
		}
	}
	place.Begin()
	// The wait may have been long, and the gate must judge the node as it is now.
	return h.Reread(ctx)
}

// endAnnouncement removes the announcement of a turn that has failed. An announcement ends by itself when
// provision_updated_at changes, but a power change or a refused verb does not change that.
func (h *Host) endAnnouncement(ctx context.Context) {
	if stored := marker.OfRollout(h.Node); stored.Announcement != "" && stored.Since == h.Status.StateChangedAt {
		ctx, cancel := WithGraceAfterCancel(ctx)
		defer cancel()
		_ = h.Run.announce(ctx, h.Node.UUID, "") // Left there, it lapses.
	}
}

// finish records that the work has succeeded, and then clears the turn from the rollout marker. In that order, a run
// that is cut in between makes the next one repeat only rollout.after.
func (h *Host) finish(ctx context.Context, turn Turn) error {
	if turn.Finish != nil {
		if err := turn.Finish(ctx); err != nil {
			return err
		}
	}
	if err := h.RereadIfMoved(ctx); err != nil {
		return err
	}
	if turn.Reason == marker.ToRemove {
		if err := h.Bequeath(ctx); err != nil {
			return err
		}
	}
	return h.changeRollout(ctx, func(stored *marker.Rollout) {
		stored.Announcement, stored.Since = "", ""
		switch {
		case turn.Reason == marker.ToRemove:
			stored.Join(marker.Membership{})
			stored.Turn = ""
		case !turn.outside:
			stored.Join(turn.Rollout.Membership())
			stored.Turn = ""
		}
	})
}

// Dismantle undeploys a host for good, where no other host depends on it: it has no named
// group, or its whole group is destroyed. That needs no turn, so no check or hook can stop it.
func (h *Host) Dismantle(ctx context.Context, undeploy func(context.Context) error) error {
	var explained *StepError
	if err := h.checkGoal(ctx, Undeploy); errors.As(err, &explained) {
		return err
	}
	// The host leaves its group first, so that a run which is killed leaves no member that would be down for ever.
	// A founder that was never ready stays until it runs nothing, because only then may another take its place.
	before := marker.OfRollout(h.Node)
	if before.Group != "" && !before.Founding.IsPending() {
		h.Run.Rollouts.NoteRun(before.Group)
	}
	leave := func(stored *marker.Rollout) { *stored = marker.Rollout{Version: stored.Version} }
	if h.Status.Running() == "" && !before.Founding.AllowsFounder() {
		if err := h.changeRollout(ctx, leave); err != nil {
			return err
		}
	}
	h.Permit = h.Permit.WithoutTurn()
	if err := undeploy(ctx); err != nil {
		if h.Status.State == ironic.Active {
			ctx, cancel := WithGraceAfterCancel(ctx)
			defer cancel()
			_ = h.SetMembership(ctx, before.Membership) // Otherwise the next update of its deployment does.
		}
		return err
	}
	if marker.OfRollout(h.Node) == (marker.Rollout{Version: before.Version}) {
		return nil
	}
	if err := h.Reread(ctx); err != nil {
		return err
	}
	if err := h.Bequeath(ctx); err != nil {
		return err
	}
	return h.changeRollout(ctx, leave)
}
