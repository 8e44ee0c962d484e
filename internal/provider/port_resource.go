package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

type portResource struct {
	configured
	identifiedByUUID
	typeName string
}

var (
	_ resource.ResourceWithConfigure      = (*portResource)(nil)
	_ resource.ResourceWithIdentity       = (*portResource)(nil)
	_ resource.ResourceWithImportState    = (*portResource)(nil)
	_ resource.ResourceWithValidateConfig = (*portResource)(nil)
)

func newPortResource(typeName string) func() resource.Resource {
	return func() resource.Resource { return &portResource{typeName: typeName} }
}

func (r *portResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r *portResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config portResourceModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.node(&resp.Diagnostics)
		config.spec(&resp.Diagnostics)
	}
}

func (r *portResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var plan portResourceModel
	diags.Append(req.Plan.Get(ctx, &plan)...)
	node, spec := plan.node(diags), plan.spec(diags)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Create)
	defer cancel()
	if diags.HasError() {
		return
	}

	port, err := r.provisioner.CreatePort(ctx, node, spec)
	if report(diags, "Unable to create port", plan.label(), err); err != nil {
		return
	}
	plan.ID = types.StringValue(port.UUID)
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true})
	setIdentity(ctx, diags, resp.Identity, plan.ID)
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *portResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state portResourceModel
	diags.Append(req.State.Get(ctx, &state)...)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() || r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	port, err := client.RefreshPort(ctx, text(state.ID), text(state.NodeUUID))
	if ironic.KindOf(err) == ironic.NotFound {
		resp.State.RemoveResource(ctx)
		return
	}
	if reportRefresh(diags, "Unable to read port", state.label(), err); err != nil {
		return
	}
	state.refresh(port)
	diags.Append(resp.State.Set(ctx, state)...)
}

func (r *portResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var prior, plan portResourceModel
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

	err := r.provisioner.UpdatePort(ctx, text(prior.ID), spec, earlier)
	if report(diags, "Unable to update port", prior.label(), err); err != nil {
		return
	}
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true})
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *portResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state portResourceModel
	diags.Append(req.State.Get(ctx, &state)...)
	node := state.node(diags)
	ctx, cancel := withTimeout(ctx, diags, state.Timeouts.Delete)
	defer cancel()
	if !diags.HasError() {
		report(diags, "Unable to delete port", state.label(), r.provisioner.DeletePort(ctx, node, text(state.ID)))
	}
}

func (r *portResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := importID(ctx, diags, req)
	if diags.HasError() || !r.requireKnown(diags) {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	find := client.Ports().Get
	if mac, err := hardware.ParseMAC(id); err == nil {
		id, find = mac, client.PortByMAC
	}
	port, err := find(ctx, id)
	if report(diags, "Unable to import port", id, err); err != nil {
		return
	}
	state := blankModel[portResourceModel](ctx, diags, &resp.State, port.UUID)
	state.describe(port)
	setIdentity(ctx, diags, resp.Identity, state.ID)
	diags.Append(resp.State.Set(ctx, state)...)
}
