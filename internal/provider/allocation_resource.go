package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

type allocationResource struct {
	configured
	identifiedByUUID
	typeName string
}

var (
	_ resource.ResourceWithConfigure      = (*allocationResource)(nil)
	_ resource.ResourceWithIdentity       = (*allocationResource)(nil)
	_ resource.ResourceWithImportState    = (*allocationResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*allocationResource)(nil)
	_ resource.ResourceWithValidateConfig = (*allocationResource)(nil)
)

func newAllocationResource(typeName string) func() resource.Resource {
	return func() resource.Resource { return &allocationResource{typeName: typeName} }
}

func (r *allocationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r *allocationResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config allocationModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.spec(&resp.Diagnostics)
	}
}

// ModifyPlan plans the repair of an allocation that has lost its node.
func (r *allocationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var prior, plan *allocationModel
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if prior != nil && plan != nil && prior.lostItsNode() {
		plan.State, plan.LastError = types.StringValue(string(ironic.AllocationActive)), types.StringNull()
		diags.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func (r *allocationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var plan allocationModel
	diags.Append(req.Plan.Get(ctx, &plan)...)
	spec := plan.spec(diags)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Create)
	defer cancel()
	if diags.HasError() {
		return
	}

	allocation, err := r.provisioner.CreateAllocation(ctx, spec)
	if report(diags, "Unable to create allocation", plan.label(), err); err != nil {
		return
	}
	plan.ID = types.StringValue(allocation.UUID)
	plan.refresh(allocation)
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true})
	setIdentity(ctx, diags, resp.Identity, plan.ID)
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *allocationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state allocationModel
	diags.Append(req.State.Get(ctx, &state)...)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() || r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	allocation, err := client.RefreshAllocation(ctx, text(state.ID))
	if ironic.KindOf(err) == ironic.NotFound {
		resp.State.RemoveResource(ctx)
		return
	}
	if reportRefresh(diags, "Unable to read allocation", state.label(), err); err != nil {
		return
	}
	state.refresh(allocation)
	diags.Append(resp.State.Set(ctx, state)...)
}

func (r *allocationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var prior, plan allocationModel
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	setIdentity(ctx, diags, resp.Identity, prior.ID)
	spec, earlier := plan.spec(diags), provision.AllocationSpec{}
	if loadNotes[recordNotes](ctx, diags, req.Private).Applied {
		earlier = prior.spec(new(diag.Diagnostics)) // Drift may have put anything in state.
	}
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Update)
	defer cancel()
	if diags.HasError() {
		return
	}

	err := r.provisioner.UpdateAllocation(ctx, text(prior.ID), spec, earlier)
	if err == nil && prior.lostItsNode() {
		err = r.provisioner.RepairAllocation(ctx, text(prior.ID), text(prior.NodeUUID))
	}
	if report(diags, "Unable to update allocation", prior.label(), err); err != nil {
		return
	}
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true})
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *allocationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state allocationModel
	diags.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := withTimeout(ctx, diags, state.Timeouts.Delete)
	defer cancel()
	if !diags.HasError() {
		report(diags, "Unable to delete allocation", state.label(), r.provisioner.DeleteAllocation(ctx, text(state.ID)))
	}
}

func (r *allocationResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := importID(ctx, diags, req)
	if diags.HasError() || !r.requireKnown(diags) {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	allocation, err := client.Allocations().Get(ctx, id)
	if report(diags, "Unable to import allocation", id, err); err != nil {
		return
	}
	state := blankModel[allocationModel](ctx, diags, &resp.State, allocation.UUID)
	state.describe(allocation)
	setIdentity(ctx, diags, resp.Identity, state.ID)
	diags.Append(resp.State.Set(ctx, state)...)
}
