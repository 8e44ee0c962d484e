package allocation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// sameAllocation asks for an allocation again, on one node. Ironic's backfill
// would be simpler, but takes only active nodes. A class or trait that the node
// has lost since is not asked for: those counted at create only.
func sameAllocation(allocation *ironic.Allocation, node *ironic.Node) (creation, error) {
	request := creation{uuid: allocation.UUID, owner: allocation.Fields.Text("owner"), Spec: Spec{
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

// restoreAllocation makes an allocation again on its node. If Ironic fails it, the failed record is kept for Repair.
func restoreAllocation(ctx context.Context, run *provision.Run, request creation) error {
	current, err := allocationOrNil(ctx, run, request.uuid)
	if err == nil {
		_, err = place(ctx, run, request, current)
	}
	if err != nil {
		recordAllocation(ctx, run, request)
		return fmt.Errorf("allocation %s, which Ironic deletes on undeploy, did not get its node back: %w", cmp.Or(request.Name, request.uuid), err)
	}
	return dropAllocationNote(ctx, run, request.Candidates[0])
}

// recordAllocation asks once, after an undeploy that failed or was cut short.
// Ironic fails the allocation unless the node is available, but the record
// keeps the resource in state, and so on its host, until Repair.
func recordAllocation(ctx context.Context, run *provision.Run, request creation) {
	ctx, cancel := provision.WithGraceAfterCancel(ctx)
	defer cancel()
	if _, err := run.Client.Allocations().Create(ctx, request.Body()); err != nil && ironic.KindOf(err) != ironic.Duplicate {
		run.Client.Logf(ctx, "allocation %s was not made again: %v", request.uuid, err)
	}
}

// Repair gives a failed allocation the node back that it once had.
func Repair(ctx context.Context, run *provision.Run, id, nodeUUID string) error {
	allocation, err := run.Client.Allocations().Get(ctx, id)
	if err != nil {
		return err
	}
	node, err := run.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	// Terraform updates the allocation before the deployment, whose reimage finishes the undeploy and then restores it from the note.
	if node.State == ironic.TeardownFailed && marker.AllocationNoteOf(node) != nil {
		return nil
	}
	request, err := sameAllocation(allocation, node)
	if err != nil {
		return err
	}
	return restoreAllocation(ctx, run, request)
}

// UndeployKeeping undeploys a host, and gives it back the allocation that Ironic deletes on the way.
func UndeployKeeping(ctx context.Context, h *provision.Host) error {
	run, node := h.Run, h.Node
	if node.AllocationUUID == "" {
		return h.TearDown(ctx)
	}
	allocation, err := run.Client.Allocations().Get(ctx, node.AllocationUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return h.TearDown(ctx) // A running teardown has just deleted it.
	}
	if err != nil {
		return err
	}
	request, err := sameAllocation(allocation, node)
	if err != nil {
		return err
	}
	if node.State.Deployed() && node.Running() == "" && !node.Protected && !node.Maintenance && h.Pass(provision.Undeploy, ironic.VerbUndeploy) == nil {
		if err := noteAllocation(ctx, h, &request); err != nil {
			return err
		}
	}
	if err := h.TearDown(ctx); err != nil {
		if h.Status.State != ironic.Active {
			recordAllocation(ctx, run, request)
		}
		return err
	}
	return restoreAllocation(ctx, run, request)
}
