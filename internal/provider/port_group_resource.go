package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

type portGroupResource struct {
	configured
	identifiedByUUID
}

var (
	_ resource.ResourceWithConfigure      = (*portGroupResource)(nil)
	_ resource.ResourceWithIdentity       = (*portGroupResource)(nil)
	_ resource.ResourceWithImportState    = (*portGroupResource)(nil)
	_ resource.ResourceWithValidateConfig = (*portGroupResource)(nil)
)

func newPortGroupResource() resource.Resource { return &portGroupResource{} }

func (r *portGroupResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "ironic_port_group"
}

func (r *portGroupResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config portGroupModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.node(&resp.Diagnostics)
		config.spec(&resp.Diagnostics)
	}
}

func (r *portGroupResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var plan portGroupModel
	diags.Append(req.Plan.Get(ctx, &plan)...)
	node, spec := plan.node(diags), plan.spec(diags)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Create)
	defer cancel()
	if diags.HasError() {
		return
	}

	group, err := r.provisioner.CreatePortGroup(ctx, node, spec)
	if report(diags, "Unable to create port group", plan.label(), err); err != nil {
		return
	}
	plan.ID = types.StringValue(group.UUID)
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true})
	setIdentity(ctx, diags, resp.Identity, plan.ID)
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *portGroupResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state portGroupModel
	diags.Append(req.State.Get(ctx, &state)...)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() || r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	group, err := client.PortGroups().Get(ctx, text(state.ID))
	if ironic.KindOf(err) == ironic.NotFound {
		resp.State.RemoveResource(ctx)
		return
	}
	if reportRefresh(diags, "Unable to read port group", state.label(), err); err != nil {
		return
	}
	state.refresh(group)
	diags.Append(resp.State.Set(ctx, state)...)
}

func (r *portGroupResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var prior, plan portGroupModel
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	setIdentity(ctx, diags, resp.Identity, prior.ID)
	spec, earlier := plan.spec(diags), provision.RecordSpec{}
	if loadNotes[recordNotes](ctx, diags, req.Private).Applied {
		earlier = prior.spec(new(diag.Diagnostics)) // Drift may have put anything in state.
	}
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Update)
	defer cancel()
	if diags.HasError() {
		return
	}

	err := r.provisioner.UpdatePortGroup(ctx, text(prior.ID), spec, earlier)
	if report(diags, "Unable to update port group", prior.label(), err); err != nil {
		return
	}
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true})
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *portGroupResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state portGroupModel
	diags.Append(req.State.Get(ctx, &state)...)
	node := state.node(diags)
	ctx, cancel := withTimeout(ctx, diags, state.Timeouts.Delete)
	defer cancel()
	if !diags.HasError() {
		report(diags, "Unable to delete port group", state.label(), r.provisioner.DeletePortGroup(ctx, node, text(state.ID)))
	}
}

func (r *portGroupResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := importID(ctx, diags, req)
	if diags.HasError() || !r.requireKnown(diags) {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	group, err := client.PortGroups().Get(ctx, id)
	if report(diags, "Unable to import port group", id, err); err != nil {
		return
	}
	state := blankModel[portGroupModel](ctx, diags, &resp.State, group.UUID)
	state.describe(group)
	setIdentity(ctx, diags, resp.Identity, state.ID)
	diags.Append(resp.State.Set(ctx, state)...)
}
