package provision

import (
	"context"
	"net/url"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// noteAllocation removes the note if request is nil.
func (n *nodeRun) noteAllocation(ctx context.Context, request *allocationRequest) error {
	keys := ironic.Keys{Dropped: []string{marker.AllocationNoteKey}}
	if request != nil {
		keys = ironic.Keys{Wanted: ironic.Document{marker.AllocationNoteKey: ironic.Text(request.body())}}
	}
	return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = patch.Keys(node.Fields, "extra", keys)
		return patch, err
	})
}

func (p *Provisioner) dropAllocationNote(ctx context.Context, nodeUUID string) error {
	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	return p.nodeRun(node).noteAllocation(ctx, nil)
}

// restoreNotedAllocation serves a plan that was made while Ironic was still
// undeploying, and so still had the allocation.
func (n *nodeRun) restoreNotedAllocation(ctx context.Context) error {
	request := notedAllocation(n.node)
	if request == nil || n.node.InstanceUUID != "" {
		return nil
	}
	if err := n.restoreAllocation(ctx, *request); err != nil {
		return err
	}
	return n.reread(ctx)
}

// formerHost serves a plan that was made later. It returns the node that the
// allocation had, if that still fits, or "".
func (p *Provisioner) formerHost(ctx context.Context, request allocationRequest) (string, error) {
	listed, err := p.Client.Nodes().List(ctx, url.Values{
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
		node, err := p.Client.Nodes().Get(ctx, row.UUID)
		if err != nil {
			return "", err
		}
		if judgeCandidate(node, request.AllocationSpec).outlook != candidateUnfit && p.locks.take(noted.uuid) {
			return node.UUID, nil
		}
	}
	return "", nil
}

// notedAllocation returns the request that makes a node's allocation again, or nil if the node has no note of one.
func notedAllocation(node *ironic.Node) *allocationRequest {
	note := marker.AllocationNoteOf(node)
	if note == nil {
		return nil
	}
	return &allocationRequest{uuid: note.UUID, owner: note.Owner, mark: note.Marker, AllocationSpec: AllocationSpec{
		Name: note.Name, Extra: note.Extra, ResourceClass: note.ResourceClass, Traits: note.Traits, Candidates: []string{node.UUID},
	}}
}
