package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
)

type allocationResource struct {
	recordResource[allocationModel, *allocationModel]
}

var _ resource.ResourceWithModifyPlan = (*allocationResource)(nil)

func newAllocationResource(typeName string) func() resource.Resource {
	return func() resource.Resource {
		return &allocationResource{recordResource[allocationModel, *allocationModel]{migrating: migrating{typeName}, noun: "allocation"}}
	}
}

// ModifyPlan plans the repair of an allocation that has lost its node, and names the host of one that is taken over.
func (r *allocationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var prior, planned *allocationModel
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	memo := loadPrivate[planner.Memo[recordNotes]](ctx, diags, req.Private, memoKey)
	switch {
	case diags.HasError() || r.services == nil:
		return
	case planned == nil:
		tell(diags, r.planner.DestroyAllocation(ctx, prior.spec(lenient()), text(prior.NodeUUID)))
		return
	case prior == nil:
		var known *allocation.Spec
		if spec := planned.spec(lenient()); req.Config.Raw.IsFullyKnown() {
			known = &spec
		}
		node, notices := r.planner.CreateAllocation(ctx, known, memo.Prior)
		if tell(diags, notices); node != "" {
			planned.NodeUUID = types.StringValue(node)
		}
	case text(prior.LastError) == allocationLost:
		planned.State, planned.LastError = types.StringUnknown(), types.StringUnknown()
	case prior.lostItsNode():
		planned.State, planned.LastError = types.StringValue(string(ironic.AllocationActive)), types.StringNull()
	}
	if prior != nil {
		savePrivate(ctx, diags, resp.Private, memoKey, planner.Memo[recordNotes]{Prior: text(prior.NodeUUID)})
	}
	diags.Append(resp.Plan.Set(ctx, planned)...)
}

// allocationLost is the last_error of an allocation that only state still has.
const allocationLost = "Ironic has lost this allocation. The first apply after its host is adopted records it again."

func (m *allocationModel) validate(diags *diag.Diagnostics) { m.spec(diags) }

func (m *allocationModel) create(ctx context.Context, run *provision.Run) error {
	allocation, err := allocation.Create(ctx, run, m.spec(lenient()))
	if err == nil {
		m.ID = types.StringValue(allocation.UUID)
		m.refresh(allocation)
	}
	return err
}

func (m *allocationModel) read(ctx context.Context, client *ironic.Client, planner *planner.Planner) error {
	allocation, err := client.RefreshAllocation(ctx, text(m.ID))
	if err == nil {
		m.refresh(allocation)
	}
	if ironic.KindOf(err) != ironic.NotFound {
		return err
	}
	keeps, lookErr := planner.KeepsLostAllocation(ctx, text(m.NodeUUID), m.createdAt)
	if !keeps {
		return cmp.Or(lookErr, err)
	}
	m.State, m.LastError = types.StringValue(string(ironic.AllocationFailed)), types.StringValue(allocationLost)
	return lookErr
}

func (m *allocationModel) update(ctx context.Context, run *provision.Run, prior *allocationModel, configured bool) error {
	if text(prior.LastError) == allocationLost {
		m.State, m.LastError = prior.State, prior.LastError
		allocation, err := allocation.Recover(ctx, run, text(m.ID), text(prior.NodeUUID), m.spec(lenient()))
		if allocation != nil {
			m.refresh(allocation)
		}
		return err
	}
	err := allocation.Update(ctx, run, text(m.ID), m.spec(lenient()), onlyIf(configured, prior.spec(lenient())))
	if err == nil && prior.lostItsNode() {
		err = allocation.Repair(ctx, run, text(m.ID), text(prior.NodeUUID))
	}
	return err
}

func (m *allocationModel) remove(ctx context.Context, run *provision.Run) error {
	return allocation.Delete(ctx, run, text(m.ID))
}

func (m *allocationModel) importFrom(ctx context.Context, client *ironic.Client, id string) error {
	allocation, err := client.Allocations().Get(ctx, id)
	if err == nil {
		m.ID = types.StringValue(allocation.UUID)
		m.describe(allocation)
	}
	return err
}
