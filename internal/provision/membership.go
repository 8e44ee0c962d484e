package provision

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// SetMembership stores a host's membership. The zero value removes it.
func (h *Host) SetMembership(ctx context.Context, membership marker.Membership) error {
	if marker.OfRollout(h.Node).Membership == membership {
		return nil
	}
	// Ironic takes no patch during a step.
	if err := h.Reach(ctx, Settle); err != nil {
		return err
	}
	if err := h.RereadIfMoved(ctx); err != nil {
		return err
	}
	return h.changeRollout(ctx, func(stored *marker.Rollout) { stored.Join(membership) })
}

// PatchMembership is SetMembership as part of another patch. It also stores the host's part in the founding of the group.
func (h *Host) PatchMembership(patch *ironic.Patch, node *ironic.Node, membership marker.Membership, part marker.Founding) error {
	if membership.Group != "" {
		h.Run.roster.add(node.UUID)
	}
	return marker.PatchRollout(patch, node, func(stored *marker.Rollout) { stored.Membership, stored.Founding = membership, part })
}

func (h *Host) changeRollout(ctx context.Context, change func(*marker.Rollout)) error {
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = marker.PatchRollout(&patch, node, change)
		return patch, err
	})
}

// changeRollout changes a marker from a reading of its own. The announcement is renewed
// beside the host's other work, so the lock keeps one change from undoing the other.
func (r *Run) changeRollout(ctx context.Context, uuid string, change func(*marker.Rollout, *ironic.Node)) error {
	unlock, err := r.Locks.LockRecord(ctx, "rollout/"+uuid)
	if err != nil {
		return err
	}
	defer unlock()
	node, err := r.Client.Nodes().Get(ctx, uuid)
	if err != nil {
		return err
	}
	return r.Host(node).changeRollout(ctx, func(stored *marker.Rollout) { change(stored, node) })
}

// announce tells other runs that this one holds a place for a host.
func (r *Run) announce(ctx context.Context, uuid, announcement string) error {
	r.roster.add(uuid)
	return r.changeRollout(ctx, uuid, func(stored *marker.Rollout, node *ironic.Node) {
		if stored.Announcement, stored.Since = announcement, ""; announcement != "" {
			stored.Since = node.StateChangedAt
		}
	})
}

// roster holds the UUIDs of the members that a run knows of. Some Ironics leave nodes out of their lists, so a member
// that a list lacks is asked for by UUID.
type roster struct {
	uuids    sync.Map
	searched atomic.Bool
}

func (r *roster) add(uuid string) { r.uuids.Store(uuid, true) }

func (r *roster) all() (uuids []string) {
	for uuid := range r.uuids.Range {
		uuids = append(uuids, fmt.Sprint(uuid))
	}
	return uuids
}

const memberFields = "uuid,name,provision_state,provision_updated_at,power_state,target_power_state,extra,instance_info"

// fewHosts is the largest number of hosts that Members reads one by one. That spares a small run the listing of a large
// fleet.
const fewHosts = 8

// Members lists the members of a named group, and the hosts with the given UUIDs.
func (r *Run) Members(ctx context.Context, group string, uuids []string) (members []rollout.Member, err error) {
	var nodes []*ironic.Node
	known := uuids
	switch {
	case group != "" && !r.roster.searched.Load():
		nodes, _, _, err = r.Client.AllNodes(ctx, memberFields)
	case group != "" || len(uuids) > fewHosts:
		nodes, err = r.Client.Nodes().List(ctx, url.Values{"fields": {memberFields}})
	}
	if group != "" {
		known = slices.Compact(slices.Sorted(slices.Values(append(r.roster.all(), uuids...))))
	}
	if err == nil {
		nodes, err = r.Client.WithUnlisted(ctx, nodes, known)
	}
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		stored := marker.OfRollout(node)
		if stored.Group != "" {
			r.roster.add(node.UUID)
		}
		if (group == "" || stored.Group != group) && !slices.Contains(uuids, node.UUID) {
			continue
		}
		if stored.Since != node.StateChangedAt {
			stored.Announcement = ""
		}
		deployment, _ := marker.OfDeployment(node) // Its own resource reports a damaged one.
		members = append(members, rollout.Member{
			UUID: node.UUID, Name: node.Label(), Rollout: stored, Status: node.Status, Unfinished: deployment.Stage(node) == marker.Begun,
		})
	}
	if group != "" {
		r.roster.searched.Store(true)
	}
	return members, nil
}
