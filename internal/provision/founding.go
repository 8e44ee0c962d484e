package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// This file keeps marker.Founding in Ironic. Package rollout decides who founds.

// Elect returns the part that a host which is about to be written has in the founding of its group. The caller stores it
// with PatchMembership.
func (h *Host) Elect(ctx context.Context, party Party) (marker.Founding, error) {
	stored, group := marker.OfRollout(h.Node), party.Rollout.Group
	if group == "" || party.GroupHasRun || (stored.Group == group && !stored.Founding.IsPending()) {
		return marker.HasRun, nil
	}
	state := h.Node.State
	return h.Run.Rollouts.Elect(ctx, h.member(Turn{Party: party}), func(ctx context.Context, part marker.Founding) error {
		err := h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			err = h.PatchMembership(&patch, node, party.Rollout.Membership(), part)
			return patch, err
		})
		if part == marker.Candidate {
			// A rival may have joined since this run's search, and Ironic 29 leaves a patched node out of plain listings.
			h.Run.roster.searched.Store(false)
		}
		if err == nil && h.Node.State != state {
			return h.StepError(Deploy, Refusal(ReasonLostRace))
		}
		return err
	})
}

// recallRun looks for signs that a host's group has run, before the host's turn can erase them.
func (h *Host) recallRun(ctx context.Context, turn Turn, member rollout.Host) error {
	switch stored := marker.OfRollout(h.Node); {
	case member.Group == "":
	case stored.Group != member.Group:
		if h.Node.State.Deployed() {
			h.Run.Rollouts.NoteRun(member.Group)
		}
	case !stored.Founding.IsPending():
		h.Run.Rollouts.NoteRun(member.Group)
	case !turn.Begun && h.Status.State == ironic.Active && (!stored.HasCheck() || h.Run.Rollouts.Passes(ctx, member)):
		return h.noteReady(ctx) // It has become ready since the last run stopped waiting for it.
	}
	return nil
}

// noteReady records that a host has been ready, after which its group never gets a founder again.
func (h *Host) noteReady(ctx context.Context) error {
	stored := marker.OfRollout(h.Node)
	if stored.Founding == marker.HasRun {
		return nil
	}
	h.Run.Rollouts.NoteRun(stored.Group)
	if err := h.RereadIfMoved(ctx); err != nil {
		return err
	}
	return h.changeRollout(ctx, func(stored *marker.Rollout) { stored.Founding = marker.HasRun })
}

// Bequeath is for a host that runs nothing and is about to lose its rollout marker. It tells the members that stay
// whether the group may still be founded.
func (h *Host) Bequeath(ctx context.Context) error {
	stored := marker.OfRollout(h.Node)
	if stored.Group == "" {
		return nil
	}
	return h.Run.Rollouts.Bequeath(ctx, stored.Group, h.Node.UUID)
}

// ChangeFounding gives another member a new part, unless that member has changed its part since it was listed, or is gone.
func (r *Run) ChangeFounding(ctx context.Context, member rollout.Member, part marker.Founding) error {
	node, err := r.Client.Nodes().Get(ctx, member.UUID)
	if err == nil {
		err = r.Host(node).Reach(ctx, Settle) // Ironic takes no patch during a step.
	}
	if err == nil {
		err = r.changeRollout(ctx, member.UUID, func(stored *marker.Rollout, _ *ironic.Node) {
			if stored.Group == member.Group && stored.Founding == member.Founding {
				stored.Founding = part
			}
		})
	}
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	return err
}
