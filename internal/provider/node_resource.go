package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

type nodeResource struct {
	configured
	identifiedByUUID
	migrating
}

var (
	_ migratable                          = (*nodeResource)(nil)
	_ resource.ResourceWithConfigure      = (*nodeResource)(nil)
	_ resource.ResourceWithIdentity       = (*nodeResource)(nil)
	_ resource.ResourceWithImportState    = (*nodeResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*nodeResource)(nil)
	_ resource.ResourceWithValidateConfig = (*nodeResource)(nil)
)

func newNodeResource(typeName string) func() resource.Resource {
	return func() resource.Resource { return &nodeResource{migrating: migrating{typeName}} }
}

func (r *nodeResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config nodeModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.validate(ctx, &resp.Diagnostics)
	}
}

func (r *nodeResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var config, plan nodeModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	spec := plan.spec(ctx, diags, &config)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Create)
	defer cancel()
	if diags.HasError() {
		return
	}

	claimed, err := r.provisioner.CreateNode(ctx, spec)
	report(diags, "Unable to create node", plan.label(ctx), err)
	if claimed != nil {
		plan.complete(claimed)
		r.remember(ctx, diags, resp.Private, claimed.Node, claimed.Claim, false)
		setIdentity(ctx, diags, resp.Identity, plan.ID)
		diags.Append(resp.State.Set(ctx, plan)...)
	}
}

func (r *nodeResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state nodeModel
	diags.Append(req.State.Get(ctx, &state)...)
	notes := loadNotes[nodeNotes](ctx, diags, req.Private)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() || r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	node, err := client.RefreshNode(ctx, state.ID.ValueString())
	var ports []*ironic.Port
	if err == nil && len(state.Ports.Elements()) > 0 {
		ports, err = client.RefreshPortsOf(ctx, node.UUID)
	}
	if ironic.KindOf(err) == ironic.NotFound {
		resp.State.RemoveResource(ctx)
		return
	}
	if reportRefresh(diags, "Unable to read node", state.label(ctx), err); err != nil {
		return
	}

	state.refresh(ctx, diags, node, ports)
	if r.remember(ctx, diags, resp.Private, node, state.Claim.ValueString(), notes.Imported).Taken {
		diags.AddWarning("Node "+node.Label()+" is managed elsewhere",
			fmt.Sprintf("This resource will neither change nor delete it: %s.", provision.ErrNotOurs))
	}
	diags.Append(resp.State.Set(ctx, state)...)
}

// remember keeps what later plans need to know of a node.
func (r *nodeResource) remember(ctx context.Context, diags *diag.Diagnostics, private privateState, node *ironic.Node, claim string, imported bool) provision.Progress {
	progress, err := provision.ProgressOf(node, claim)
	report(diags, "Unable to read node", node.Label(), err)
	saveNotes(ctx, diags, private, nodeNotes{Progress: progress, Imported: imported})
	r.ledger.names.Store(node.UUID, node.Label())
	return progress
}

func (r *nodeResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var config, prior, plan nodeModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	notes := loadNotes[nodeNotes](ctx, diags, req.Private)
	setIdentity(ctx, diags, resp.Identity, prior.ID)
	spec := plan.spec(ctx, diags, &config)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Update)
	defer cancel()
	if diags.HasError() {
		return
	}

	// An unchanged version says that the write-only password is the old one.
	lenient, priorConfig := new(diag.Diagnostics), &prior
	if !prior.BMC.IsNull() && prior.bmc(ctx, diags).PasswordWOVersion.Equal(plan.bmc(ctx, diags).PasswordWOVersion) {
		priorConfig = &config
	}
	earlier := prior.spec(ctx, lenient, priorConfig)
	if !prior.Claim.IsNull() {
		spec.RestorePortDefaults(earlier)
	}
	// An import must not power-cycle a running host.
	if spec.PowerTarget == earlier.PowerTarget || (notes.Imported && notes.State.Deployed()) {
		spec.PowerTarget = ""
	}

	claimed, err := r.provisioner.UpdateNode(ctx, provision.NodeUpdate{
		UUID: prior.ID.ValueString(), Claim: prior.Claim.ValueString(),
		Spec: spec, Planned: prior.progress(notes, &plan), Resend: spec.ChangedSecrets(earlier),
	})
	if report(diags, "Unable to update node", prior.label(ctx), err); err != nil {
		return
	}
	plan.complete(claimed)
	r.remember(ctx, diags, resp.Private, claimed.Node, claimed.Claim, false)
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *nodeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state nodeModel
	diags.Append(req.State.Get(ctx, &state)...)
	notes := loadNotes[nodeNotes](ctx, diags, req.Private)
	ctx, cancel := withTimeout(ctx, diags, state.Timeouts.Delete)
	defer cancel()
	onDestroy := keyword(state.OnDestroy, parseNodeOnDestroy)
	if diags.HasError() || onDestroy == forget {
		return
	}

	removal := provision.NodeRemoval{UUID: state.ID.ValueString(), Claim: state.Claim.ValueString(), Unregister: onDestroy == nodeUnregister}
	if r.allowWipe {
		removal.UnfinishedDeployment = notes.UnfinishedDeployment
	}
	reportDelete(diags, "Unable to delete node", state.label(ctx), r.provisioner.DeleteNode(ctx, removal))
}

func (r *nodeResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := importID(ctx, diags, req)
	if diags.HasError() || !r.requireKnown(diags) {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	node, err := client.Nodes().Get(ctx, id)
	var ports []*ironic.Port
	if err == nil {
		ports, err = client.PortsOf(ctx, node.UUID)
	}
	if report(diags, "Unable to import node", id, err); err != nil {
		return
	}
	state := blankModel[nodeModel](ctx, diags, &resp.State, node.UUID)
	state.describe(ctx, diags, node, ports)
	r.remember(ctx, diags, resp.Private, node, "", true)
	setIdentity(ctx, diags, resp.Identity, types.StringValue(node.UUID))
	diags.Append(resp.State.Set(ctx, state)...)
}
