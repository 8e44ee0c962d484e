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
	recordResource[allocationModel, *allocationModel]
}

var _ resource.ResourceWithModifyPlan = (*allocationResource)(nil)

func newAllocationResource(typeName string) func() resource.Resource {
	return func() resource.Resource {
		return &allocationResource{recordResource[allocationModel, *allocationModel]{migrating: migrating{typeName}, noun: "allocation"}}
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

func (m *allocationModel) validate(diags *diag.Diagnostics) { m.spec(diags) }

func (m *allocationModel) create(ctx context.Context, provisioner *provision.Provisioner) error {
	allocation, err := provisioner.CreateAllocation(ctx, m.spec(lenient()))
	if err == nil {
		m.ID = types.StringValue(allocation.UUID)
		m.refresh(allocation)
	}
	return err
}

func (m *allocationModel) read(ctx context.Context, client *ironic.Client) error {
	allocation, err := client.RefreshAllocation(ctx, text(m.ID))
	if err == nil {
		m.refresh(allocation)
	}
	return err
}

func (m *allocationModel) update(ctx context.Context, provisioner *provision.Provisioner, prior *allocationModel, configured bool) error {
	err := provisioner.UpdateAllocation(ctx, text(m.ID), m.spec(lenient()), onlyIf(configured, prior.spec(lenient())))
	if err == nil && prior.lostItsNode() {
		err = provisioner.RepairAllocation(ctx, text(m.ID), text(prior.NodeUUID))
	}
	return err
}

func (m *allocationModel) remove(ctx context.Context, provisioner *provision.Provisioner) error {
	return provisioner.DeleteAllocation(ctx, text(m.ID))
}

func (m *allocationModel) importFrom(ctx context.Context, client *ironic.Client, id string) error {
	allocation, err := client.Allocations().Get(ctx, id)
	if err == nil {
		m.ID = types.StringValue(allocation.UUID)
		m.describe(allocation)
	}
	return err
}
