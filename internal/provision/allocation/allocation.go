// Package allocation reserves nodes, and keeps an allocation on its host across an undeploy.
package allocation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Spec is what a configuration says about an allocation.
type Spec struct {
	Name  string
	Extra ironic.Document

	// These count at create only. Candidates are UUIDs or names.
	ResourceClass      string
	Candidates, Traits []string
}

func (s Spec) digest() string {
	return marker.Fingerprint("allocation", []any{
		s.Name, s.Extra, s.ResourceClass, slices.Sorted(slices.Values(s.Candidates)), slices.Sorted(slices.Values(s.Traits)),
	})
}

// Request is the same for two specs that ask for the same kind of node.
func (s Spec) Request() string {
	return ironic.Text([]any{s.ResourceClass, slices.Sorted(slices.Values(s.Candidates)), slices.Sorted(slices.Values(s.Traits))})
}

// Resumes reports whether an allocation was made from the same settings.
func (s Spec) Resumes(allocation *ironic.Allocation) bool {
	mark, _ := marker.OfAllocation(allocation) // The create itself reports a damaged one.
	return mark != nil && mark.Digest == s.digest()
}

func (s Spec) changeable() provision.RecordSpec {
	return provision.RecordSpec{Fields: ironic.Document{"name": s.Name}, Maps: map[string]ironic.Document{"extra": s.Extra}}
}

// creation is an allocation as it is sent, with candidates as UUIDs.
type creation struct {
	Spec
	uuid, owner string
	mark        marker.Allocation
	// yields makes the request wait for this run's undeploys, whose hosts are
	// free for a moment before they get their own allocations back.
	yields bool
}

// Body returns the request that creates the allocation.
func (r creation) Body() ironic.Document {
	extra := ironic.Document{}
	maps.Copy(extra, r.Extra)
	extra[marker.Key] = ironic.Text(r.mark)
	body := provision.RecordSpec{Fields: ironic.Document{"uuid": r.uuid, "name": r.Name, "owner": r.owner, "resource_class": r.ResourceClass}}.Body()
	body["extra"] = extra
	body["candidate_nodes"], body["traits"] = append([]string{}, r.Candidates...), append([]string{}, r.Traits...)
	return body
}

// Create reserves a node, or resumes an earlier run's try. It leaves
// no failed allocation in Ironic.
func Create(ctx context.Context, run *provision.Run, spec Spec) (*ironic.Allocation, error) {
	if err := run.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	request := creation{Spec: spec, uuid: uuid.NewString(), yields: true}
	request.mark = marker.Allocation{Header: marker.NewHeader(spec.digest()), Unfinished: spec.Name == ""}
	var err error
	if request.Candidates, err = candidateUUIDs(ctx, run, spec.Candidates); err != nil {
		return nil, err
	}
	earlier, err := earlierAllocation(ctx, run, request)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		run.Client.Logf(ctx, "resuming allocation %s, which is %q", earlier.UUID, earlier.State)
		request.uuid = earlier.UUID
	}
	run.Locks.Take(request.uuid)
	former, err := formerHost(ctx, run, request)
	if err != nil {
		return nil, err
	}
	if former != "" {
		request.Candidates = []string{former}
	}

	allocation, err := place(ctx, run, request, earlier)
	if err == nil && former != "" {
		err = dropAllocationNote(ctx, run, former)
	}
	if err == nil && request.mark.Unfinished {
		request.mark.Unfinished = false
		finished := provision.RecordSpec{Maps: map[string]ironic.Document{"extra": {marker.Key: ironic.Text(request.mark)}}}
		err = patchAllocation(ctx, run, allocation, finished, provision.RecordSpec{})
	}
	switch {
	case err == nil:
		return allocation, nil
	case allocation != nil && allocation.State == ironic.AllocationFailed:
		ctx, cancel := provision.WithGraceAfterCancel(ctx)
		defer cancel()
		return nil, cmp.Or(err, run.Client.Allocations().Delete(ctx, allocation.UUID))
	case allocation != nil:
		return nil, &provision.UnfinishedError{What: "allocation", UUID: allocation.UUID, Err: err}
	case ironic.IsDown(err) || ctx.Err() != nil:
		return nil, fmt.Errorf("%w\n\nIf Ironic did make the allocation, as %s, the next apply resumes it", err, request.uuid)
	default:
		return nil, err
	}
}

func candidateUUIDs(ctx context.Context, run *provision.Run, ids []string) ([]string, error) {
	uuids := slices.Clone(ids)
	for i, id := range ids {
		if uuid.Validate(id) != nil {
			node, err := run.Client.Nodes().Get(ctx, id)
			if err != nil {
				return nil, fmt.Errorf("candidate_nodes: %w", err)
			}
			uuids[i] = node.UUID
		}
	}
	return uuids, nil
}

// earlierAllocation returns what an earlier try at this request left, or nil.
func earlierAllocation(ctx context.Context, run *provision.Run, request creation) (*ironic.Allocation, error) {
	if request.Name == "" {
		allocations, err := run.Client.Allocations().List(ctx, nil)
		for _, allocation := range allocations {
			mark, _ := marker.OfAllocation(allocation) // Someone else's damaged marker is not our concern.
			if mark != nil && mark.Unfinished && mark.Digest == request.mark.Digest && run.Locks.Take(allocation.UUID) {
				return allocation, nil
			}
		}
		return nil, err
	}

	allocation, err := allocationOrNil(ctx, run, request.Name)
	if allocation == nil {
		return nil, err
	}
	// The other half of a rename without "moved" may be deleting it.
	unlock, err := run.Locks.LockRecord(ctx, allocation.UUID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if allocation, err = allocationOrNil(ctx, run, allocation.UUID); allocation == nil {
		return nil, err
	}
	mark, err := marker.OfAllocation(allocation)
	switch {
	case err != nil:
		return nil, err
	case mark == nil || mark.Digest != request.mark.Digest:
		return nil, fmt.Errorf("the name %s already belongs to allocation %s, which was not made from this configuration. Choose another name, or import that allocation", request.Name, allocation.UUID)
	case !run.Locks.Take(allocation.UUID):
		return nil, fmt.Errorf("another ironic_allocation in this configuration also has the name %s", request.Name)
	default:
		return allocation, nil
	}
}

func allocationOrNil(ctx context.Context, run *provision.Run, id string) (*ironic.Allocation, error) {
	allocation, err := run.Client.Allocations().Get(ctx, id)
	if ironic.KindOf(err) == ironic.NotFound {
		err = nil
	}
	return allocation, err
}

// Update changes the name and extra, and never the node.
func Update(ctx context.Context, run *provision.Run, id string, spec, earlier Spec) error {
	allocation, err := run.Client.Allocations().Get(ctx, id)
	if err != nil {
		return err
	}
	return patchAllocation(ctx, run, allocation, spec.changeable(), earlier.changeable())
}

func patchAllocation(ctx context.Context, run *provision.Run, allocation *ironic.Allocation, spec, earlier provision.RecordSpec) error {
	_, err := run.Client.Allocations().Update(ctx, allocation, func(allocation *ironic.Allocation) (ironic.Patch, error) {
		return spec.Patch(allocation.Fields, earlier)
	})
	return err
}

// Delete frees a node that runs nothing. It never undeploys, and an
// allocation that is already gone is no error.
func Delete(ctx context.Context, run *provision.Run, id string) error {
	unlock, err := run.Locks.LockRecord(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	allocation, err := allocationOrNil(ctx, run, id)
	if allocation == nil || run.Locks.IsTaken(id) {
		return err
	}
	if allocation.NodeUUID != "" {
		node, err := run.Client.Nodes().Get(ctx, allocation.NodeUUID)
		if err != nil {
			return err
		}
		if node.State.Deployed() {
			return fmt.Errorf("its node %s is %q, and deleting an allocation never undeploys a host. Destroy the deployment first. "+
				"If an interrupted deploy left no deployment in state, apply to finish that deploy, and then destroy. "+
				"To keep the host running, take the allocation out of state with a \"removed\" block and destroy = false", node.Label(), node.State)
		}
		if !node.Maintenance {
			if err := run.Host(node).Reach(ctx, provision.Settle); err != nil {
				return err
			}
		}
	}
	return run.Client.Allocations().Delete(ctx, id)
}
