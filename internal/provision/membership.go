package provision

import (
	"context"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// SetMembership stores a host's membership, or removes it if it has no group.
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
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = h.PatchMembership(&patch, node, membership)
		return patch, err
	})
}

// PatchMembership is setMembership as part of another patch. It keeps an announcement.
func (h *Host) PatchMembership(patch *ironic.Patch, node *ironic.Node, membership marker.Membership) error {
	mark := marker.OfRollout(node)
	switch {
	case mark.Membership == membership:
		return nil
	case membership.Group == "":
		return patch.Keys(node.Fields, "extra", ironic.Keys{Dropped: []string{marker.RolloutKey}})
	}
	h.Run.roster.add(node.UUID)
	mark.Membership = membership
	return patch.Keys(node.Fields, "extra", ironic.Keys{Wanted: ironic.Document{marker.RolloutKey: mark}})
}

// announce tells other runs that this one is about to take the host down.
func (h *Host) announce(ctx context.Context, announcement string) error {
	if err := h.Reread(ctx); err != nil {
		return err
	}
	h.Run.roster.add(h.Node.UUID)
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		mark := marker.OfRollout(node)
		if mark.Announcement, mark.Since = announcement, node.StateChangedAt; mark.Group != "" {
			err = patch.Keys(node.Fields, "extra", ironic.Keys{Wanted: ironic.Document{marker.RolloutKey: mark}})
		}
		return patch, err
	})
}

// roster holds the UUIDs of the members that a run knows of, since absence from a list proves nothing.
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

// Members lists a rollout group.
func (r *Run) Members(ctx context.Context, group string) (members []rollout.Member, err error) {
	var nodes []*ironic.Node
	if r.roster.searched.Load() {
		nodes, err = r.Client.Nodes().List(ctx, url.Values{"fields": {memberFields}})
	} else {
		nodes, _, _, err = r.Client.AllNodes(ctx, memberFields)
	}
	if err == nil {
		nodes, err = r.Client.WithUnlisted(ctx, nodes, r.roster.all())
	}
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		mark := marker.OfRollout(node)
		if mark.Group != "" {
			r.roster.add(node.UUID)
		}
		if mark.Group != group {
			continue
		}
		member := rollout.Member{UUID: node.UUID, Name: node.Label(), Membership: mark.Membership, Status: node.Status}
		if deployment, _ := marker.OfDeployment(node); deployment != nil { // Its own resource reports a damaged one.
			member.Unfinished = deployment.Phase != marker.Finished
		}
		if mark.Since == node.StateChangedAt {
			member.Announcement = mark.Announcement
		}
		members = append(members, member)
	}
	r.roster.searched.Store(true)
	return members, nil
}
