package provision

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// allocationNoteKey holds, in a node's extra, the allocation that Ironic
// deletes on undeploy, until it is made again. So a run that is killed in
// between does not cost the allocation its host.
const allocationNoteKey = MarkerKey + "_allocation"

// allocationNote is a stored format, in the names of Ironic's own fields.
type allocationNote struct {
	UUID          string          `json:"uuid"`
	Name          string          `json:"name"`
	Owner         string          `json:"owner"`
	ResourceClass string          `json:"resource_class"`
	Traits        []string        `json:"traits"`
	Extra         ironic.Document `json:"extra"`
}

// notedAllocation returns nil if the node has no note that can be read.
func notedAllocation(node *ironic.Node) *allocationRequest {
	var note allocationNote
	if json.Unmarshal([]byte(node.Extra().Text(allocationNoteKey)), &note) != nil {
		return nil
	}
	marker, _ := readMarker[allocationMarker](note.Extra)
	if marker == nil {
		return nil
	}
	return &allocationRequest{uuid: note.UUID, owner: note.Owner, marker: *marker, AllocationSpec: AllocationSpec{
		Name: note.Name, Extra: note.Extra, ResourceClass: note.ResourceClass, Traits: note.Traits, Candidates: []string{node.UUID},
	}}
}

// noteAllocation removes the note if request is nil.
func (n *nodeRun) noteAllocation(ctx context.Context, request *allocationRequest) error {
	keys := ironic.Keys{Dropped: []string{allocationNoteKey}}
	if request != nil {
		keys = ironic.Keys{Wanted: ironic.Document{allocationNoteKey: ironic.Text(request.body())}}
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
		if noted == nil || noted.Name != request.Name || (request.Name == "" && noted.marker.Digest != request.marker.Digest) ||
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
