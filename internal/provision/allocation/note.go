package allocation

import (
	"context"
	"net/url"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// noteAllocation stores a copy of an allocation on its node, or removes that note if request is nil.
func noteAllocation(ctx context.Context, h *provision.Host, request *creation) error {
	keys := ironic.Keys{Dropped: []string{marker.AllocationNoteKey}}
	if request != nil {
		keys = ironic.Keys{Wanted: ironic.Document{marker.AllocationNoteKey: ironic.Text(request.Body())}}
	}
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = patch.Keys(node.Fields, "extra", keys)
		return patch, err
	})
}

func dropAllocationNote(ctx context.Context, run *provision.Run, nodeUUID string) error {
	node, err := run.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	return noteAllocation(ctx, run.Host(node), nil)
}

// RestoreNoted makes an allocation again from the note on its node. It is for a plan that was made while Ironic was
// still undeploying the host, and so still had the allocation.
func RestoreNoted(ctx context.Context, h *provision.Host) error {
	request := notedAllocation(h.Node)
	if request == nil || h.Node.InstanceUUID != "" {
		return nil
	}
	if err := restoreAllocation(ctx, h.Run, *request); err != nil {
		return err
	}
	return h.Reread(ctx)
}

// formerHost returns the node that the allocation had, if that still fits, or "". It is for a plan that was made after
// an undeploy had deleted the allocation.
func formerHost(ctx context.Context, run *provision.Run, request creation) (string, error) {
	listed, err := run.Client.Nodes().List(ctx, url.Values{
		"resource_class": {request.ResourceClass}, "associated": {"false"}, "fields": {"uuid,extra"},
	})
	if err != nil {
		return "", err
	}
	for _, row := range listed {
		noted := notedAllocation(row)
		if noted == nil || noted.Name != request.Name || (request.Name == "" && noted.mark.Digest != request.mark.Digest) ||
			(len(request.Candidates) > 0 && !slices.Contains(request.Candidates, row.UUID)) {
			continue
		}
		node, err := run.Client.Nodes().Get(ctx, row.UUID)
		if err != nil {
			return "", err
		}
		if judgeCandidate(node, request.Spec).outlook != candidateUnfit && run.Locks.Take(noted.uuid) {
			return node.UUID, nil
		}
	}
	return "", nil
}

// notedAllocation returns the request that makes a node's allocation again, or nil if the node has no note of one.
func notedAllocation(node *ironic.Node) *creation {
	note := marker.AllocationNoteOf(node)
	if note == nil {
		return nil
	}
	return &creation{uuid: note.UUID, owner: note.Owner, mark: note.Marker, Spec: Spec{
		Name: note.Name, Extra: note.Extra, ResourceClass: note.ResourceClass, Traits: note.Traits, Candidates: []string{node.UUID},
	}}
}
