package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// AllocationSpec is what a configuration says about an allocation.
type AllocationSpec struct {
	Name  string
	Extra ironic.Document

	// These count at create only. Candidates are UUIDs or names.
	ResourceClass      string
	Candidates, Traits []string
}

func (s AllocationSpec) digest() string {
	return plan.Fingerprint("allocation", []any{
		s.Name, s.Extra, s.ResourceClass, slices.Sorted(slices.Values(s.Candidates)), slices.Sorted(slices.Values(s.Traits)),
	})
}

// Resumes reports whether an allocation was made from the same settings.
func (s AllocationSpec) Resumes(allocation *ironic.Allocation) bool {
	mark, _ := marker.OfAllocation(allocation) // The create itself reports a damaged one.
	return mark != nil && mark.Digest == s.digest()
}

func (s AllocationSpec) changeable() RecordSpec {
	return RecordSpec{Fields: ironic.Document{"name": s.Name}, Maps: map[string]ironic.Document{"extra": s.Extra}}
}

// allocationRequest is an allocation as it is sent, with candidates as UUIDs.
type allocationRequest struct {
	AllocationSpec
	uuid, owner string
	mark        marker.Allocation
	// yields makes the request wait for this run's undeploys, whose hosts are
	// free for a moment before they get their own allocations back.
	yields bool
}

func (r allocationRequest) body() ironic.Document {
	extra := ironic.Document{}
	maps.Copy(extra, r.Extra)
	extra[marker.Key] = ironic.Text(r.mark)
	body := RecordSpec{Fields: ironic.Document{"uuid": r.uuid, "name": r.Name, "owner": r.owner, "resource_class": r.ResourceClass}}.body()
	body["extra"] = extra
	body["candidate_nodes"], body["traits"] = append([]string{}, r.Candidates...), append([]string{}, r.Traits...)
	return body
}

// CreateAllocation reserves a node, or resumes an earlier run's try. It leaves
// no failed allocation in Ironic.
func (p *Provisioner) CreateAllocation(ctx context.Context, spec AllocationSpec) (*ironic.Allocation, error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	request := allocationRequest{AllocationSpec: spec, uuid: uuid.NewString(), yields: true}
	request.mark = marker.Allocation{Header: marker.NewHeader(spec.digest()), Unfinished: spec.Name == ""}
	var err error
	if request.Candidates, err = p.candidateUUIDs(ctx, spec.Candidates); err != nil {
		return nil, err
	}
	earlier, err := p.earlierAllocation(ctx, request)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		p.Client.Logf(ctx, "resuming allocation %s, which is %q", earlier.UUID, earlier.State)
		request.uuid = earlier.UUID
	}
	p.locks.take(request.uuid)
	former, err := p.formerHost(ctx, request)
	if err != nil {
		return nil, err
	}
	if former != "" {
		request.Candidates = []string{former}
	}

	allocation, err := p.place(ctx, request, earlier)
	if err == nil && former != "" {
		err = p.dropAllocationNote(ctx, former)
	}
	if err == nil && request.mark.Unfinished {
		request.mark.Unfinished = false
		finished := RecordSpec{Maps: map[string]ironic.Document{"extra": {marker.Key: ironic.Text(request.mark)}}}
		err = p.patchAllocation(ctx, allocation, finished, RecordSpec{})
	}
	switch {
	case err == nil:
		return allocation, nil
	case allocation != nil && allocation.State == ironic.AllocationFailed:
		ctx, cancel := withGraceAfterCancel(ctx)
		defer cancel()
		return nil, errors.Join(err, p.Client.Allocations().Delete(ctx, allocation.UUID))
	case allocation != nil:
		return nil, &UnfinishedError{What: "allocation", UUID: allocation.UUID, Err: err}
	case ironic.IsDown(err) || ctx.Err() != nil:
		return nil, fmt.Errorf("%w\n\nIf Ironic did make the allocation, as %s, the next apply resumes it", err, request.uuid)
	default:
		return nil, err
	}
}

func (p *Provisioner) candidateUUIDs(ctx context.Context, ids []string) ([]string, error) {
	uuids := slices.Clone(ids)
	for i, id := range ids {
		if uuid.Validate(id) != nil {
			node, err := p.Client.Nodes().Get(ctx, id)
			if err != nil {
				return nil, fmt.Errorf("candidate_nodes: %w", err)
			}
			uuids[i] = node.UUID
		}
	}
	return uuids, nil
}

// earlierAllocation returns what an earlier try at this request left, or nil.
func (p *Provisioner) earlierAllocation(ctx context.Context, request allocationRequest) (*ironic.Allocation, error) {
	if request.Name == "" {
		allocations, err := p.Client.Allocations().List(ctx, nil)
		for _, allocation := range allocations {
			mark, _ := marker.OfAllocation(allocation) // Someone else's damaged marker is not our concern.
			if mark != nil && mark.Unfinished && mark.Digest == request.mark.Digest && p.locks.take(allocation.UUID) {
				return allocation, nil
			}
		}
		return nil, err
	}

	allocation, err := p.allocationOrNil(ctx, request.Name)
	if allocation == nil {
		return nil, err
	}
	// The other half of a rename without "moved" may be deleting it.
	unlock, err := p.locks.lockRecord(ctx, allocation.UUID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if allocation, err = p.allocationOrNil(ctx, allocation.UUID); allocation == nil {
		return nil, err
	}
	mark, err := marker.OfAllocation(allocation)
	switch {
	case err != nil:
		return nil, err
	case mark == nil || mark.Digest != request.mark.Digest:
		return nil, fmt.Errorf("the name %s already belongs to allocation %s, which was not made from this configuration. Choose another name, or import that allocation", request.Name, allocation.UUID)
	case !p.locks.take(allocation.UUID):
		return nil, fmt.Errorf("another ironic_allocation in this configuration also has the name %s", request.Name)
	default:
		return allocation, nil
	}
}

func (p *Provisioner) allocationOrNil(ctx context.Context, id string) (*ironic.Allocation, error) {
	allocation, err := p.Client.Allocations().Get(ctx, id)
	if ironic.KindOf(err) == ironic.NotFound {
		err = nil
	}
	return allocation, err
}

// UpdateAllocation changes the name and extra, and never the node.
func (p *Provisioner) UpdateAllocation(ctx context.Context, id string, spec, earlier AllocationSpec) error {
	allocation, err := p.Client.Allocations().Get(ctx, id)
	if err != nil {
		return err
	}
	return p.patchAllocation(ctx, allocation, spec.changeable(), earlier.changeable())
}

func (p *Provisioner) patchAllocation(ctx context.Context, allocation *ironic.Allocation, spec, earlier RecordSpec) error {
	_, err := p.Client.Allocations().Update(ctx, allocation, func(allocation *ironic.Allocation) (ironic.Patch, error) {
		return spec.patch(allocation.Fields, earlier)
	})
	return err
}

// DeleteAllocation frees a node that runs nothing. It never undeploys, and an
// allocation that is already gone is no error.
func (p *Provisioner) DeleteAllocation(ctx context.Context, id string) error {
	unlock, err := p.locks.lockRecord(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	allocation, err := p.allocationOrNil(ctx, id)
	if allocation == nil || p.locks.isTaken(id) {
		return err
	}
	if allocation.NodeUUID != "" {
		node, err := p.Client.Nodes().Get(ctx, allocation.NodeUUID)
		if err != nil {
			return err
		}
		if node.State.Deployed() {
			return fmt.Errorf("its node %s is %q, and deleting an allocation never undeploys a host. Destroy the deployment first, after an apply if that was cut short. "+
				"To keep the host running, take the allocation out of state with a \"removed\" block and destroy = false", node.Label(), node.State)
		}
		if !node.Maintenance {
			if err := p.nodeRun(node).reach(ctx, Settle); err != nil {
				return err
			}
		}
	}
	return p.Client.Allocations().Delete(ctx, id)
}
