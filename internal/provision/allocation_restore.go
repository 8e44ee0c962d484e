package provision

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// sameAllocation asks for an allocation again, on one node. Ironic's backfill
// would be simpler, but takes only active nodes. A class or trait that the node
// has lost since is not asked for: those counted at create only.
func sameAllocation(allocation *ironic.Allocation, node *ironic.Node) (allocationRequest, error) {
	request := allocationRequest{uuid: allocation.UUID, owner: allocation.Fields.Text("owner"), AllocationSpec: AllocationSpec{
		Name:          allocation.Name,
		Extra:         allocation.Extra(),
		ResourceClass: cmp.Or(node.ResourceClass, allocation.ResourceClass),
		Candidates:    []string{node.UUID},
		Traits:        slices.DeleteFunc(slices.Clone(allocation.Traits), func(trait string) bool { return !slices.Contains(node.Traits, trait) }),
	}}
	mark, err := marker.OfAllocation(allocation)
	if mark == nil {
		mark = &marker.Allocation{Header: marker.NewHeader("")}
	}
	request.mark = *mark
	return request, err
}

// restoreAllocation keeps an allocation that fails, for RepairAllocation.
func (p *Provisioner) restoreAllocation(ctx context.Context, request allocationRequest) error {
	current, err := p.allocationOrNil(ctx, request.uuid)
	if err == nil {
		_, err = p.place(ctx, request, current)
	}
	if err != nil {
		p.recordAllocation(ctx, request)
		return fmt.Errorf("allocation %s, which Ironic deletes on undeploy, did not get its node back: %w", cmp.Or(request.Name, request.uuid), err)
	}
	return p.dropAllocationNote(ctx, request.Candidates[0])
}

// recordAllocation asks once, after an undeploy that failed or was cut short.
// Ironic fails the allocation unless the node is available, but the record
// keeps the resource in state, and so on its host, until RepairAllocation.
func (p *Provisioner) recordAllocation(ctx context.Context, request allocationRequest) {
	ctx, cancel := withGraceAfterCancel(ctx)
	defer cancel()
	if _, err := p.Client.Allocations().Create(ctx, request.body()); err != nil && ironic.KindOf(err) != ironic.Duplicate {
		p.Client.Logf(ctx, "allocation %s was not made again: %v", request.uuid, err)
	}
}

// RepairAllocation gives a failed allocation the node back that it once had.
func (p *Provisioner) RepairAllocation(ctx context.Context, id, nodeUUID string) error {
	allocation, err := p.Client.Allocations().Get(ctx, id)
	if err != nil {
		return err
	}
	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	request, err := sameAllocation(allocation, node)
	if err != nil {
		return err
	}
	return p.restoreAllocation(ctx, request)
}
