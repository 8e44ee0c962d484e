package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/node"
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
	var config, planned nodeModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	spec := planned.spec(ctx, diags, &config)
	ctx, cancel := withTimeout(ctx, diags, planned.Timeouts.Create)
	defer cancel()
	if diags.HasError() {
		return
	}

	refusals, err := r.planner.CheckEnrolment(ctx, planned.settings(ctx), spec, text(planned.ID))
	report(diags, "Unable to create node", planned.label(), err)
	if tell(diags, refusals); diags.HasError() {
		return
	}
	claimed, err := node.Create(ctx, r.run, spec, r.permit(&planned, spec, plan.Work{Inspect: spec.Lifecycle.Inspect}))
	report(diags, "Unable to create node", planned.label(), err)
	if claimed != nil {
		if claimed.TakenOver {
			tell(diags, plan.TakeoverNotice(claimed.Node.Label(), "was"))
		}
		planned.complete(claimed)
		r.remember(ctx, diags, resp.Private, claimed.Node, claimed.Claim, false)
		setIdentity(ctx, diags, resp.Identity, planned.ID)
		diags.Append(resp.State.Set(ctx, planned)...)
	}
}

func (r *nodeResource) permit(planned *nodeModel, spec node.Spec, work plan.Work) plan.Permit {
	target := plan.Target{Node: text(planned.ID), BMC: spec.Machine().BMC}
	return r.planner.Policy.PermitNode(target, plannedAction(&planned.DiskAction), work, spec.PowerTarget)
}

func (r *nodeResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state nodeModel
	diags.Append(req.State.Get(ctx, &state)...)
	notes := loadNotes[plan.NodeNotes](ctx, diags, req.Private)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()

	refresh, err := r.planner.RefreshNode(ctx, state.enrolled(ctx, notes))
	var ports []*ironic.Port
	if err == nil && refresh.Node != nil && len(state.Ports.Elements()) > 0 {
		ports, err = r.run.Client.ForRefresh().RefreshPortsOf(ctx, refresh.Node.UUID)
	}
	if reportRefresh(diags, "Unable to read node", state.label(), err); err != nil {
		return
	}
	if tell(diags, refresh.Notices); refresh.Gone {
		resp.State.RemoveResource(ctx)
		return
	}
	if refresh.Node != nil {
		state.refresh(ctx, diags, refresh.Node, ports)
		state.BIOSDrift = stringMap(refresh.BIOSDrift)
	}
	state.DiskAction, state.Downtime = encodeAction(plan.None), types.StringNull()
	saveNotes(ctx, diags, resp.Private, refresh.Notes)
	diags.Append(resp.State.Set(ctx, state)...)
}

// remember keeps what later plans need to know of a node.
func (r *nodeResource) remember(ctx context.Context, diags *diag.Diagnostics, private privateState, node *ironic.Node, claim string, imported bool) {
	progress, err := plan.ProgressOf(node, claim)
	report(diags, "Unable to read node", node.Label(), err)
	saveNotes(ctx, diags, private, plan.NodeNotes{Progress: progress, Imported: imported})
	r.planner.Saw(node)
}

func (r *nodeResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var config, prior, planned nodeModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	notes := loadNotes[plan.NodeNotes](ctx, diags, req.Private)
	setIdentity(ctx, diags, resp.Identity, prior.ID)
	spec := planned.spec(ctx, diags, &config)
	timeout := timeoutOf(diags, planned.Timeouts.Update) //nolint:contextcheck // See timeoutOf.
	if diags.HasError() {
		return
	}

	// An unchanged version says that the write-only password is the old one.
	priorConfig := &prior
	if !prior.BMC.IsNull() && prior.bmc().PasswordWOVersion.Equal(planned.bmc().PasswordWOVersion) {
		priorConfig = &config
	}
	earlier := prior.spec(ctx, lenient(), priorConfig)
	if !prior.Claim.IsNull() {
		spec.RestorePortDefaults(earlier)
	}

	decision := r.planner.Policy.UpdateNode(prior.enrolled(ctx, notes), planned.settings(ctx))
	spec.PowerTarget = decision.Power
	claimed, err := node.Update(ctx, r.run, node.Change{
		UUID: prior.ID.ValueString(), Claim: prior.Claim.ValueString(),
		Spec: spec, Planned: decision.Progress, Timeout: timeout, Defers: decision.Defers && r.planner.HasDeploymentTurn(text(prior.ID)),
		Permit: r.permit(&planned, spec, decision.Work), Resend: spec.ChangedSecrets(earlier),
	})
	if report(diags, "Unable to update node", prior.label(), err); err != nil {
		return
	}
	planned.complete(claimed)
	r.remember(ctx, diags, resp.Private, claimed.Node, claimed.Claim, false)
	diags.Append(resp.State.Set(ctx, planned)...)
}

func (r *nodeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state nodeModel
	diags.Append(req.State.Get(ctx, &state)...)
	have := state.enrolled(ctx, loadNotes[plan.NodeNotes](ctx, diags, req.Private))
	memo := loadPrivate[planner.NodeMemo](ctx, diags, req.Private, memoKey)
	ctx, cancel := withTimeout(ctx, diags, state.Timeouts.Delete)
	defer cancel()
	if diags.HasError() || have.OnDestroy == plan.NodeForget {
		return
	}

	removal, err := r.planner.NodeRemoval(ctx, have, memo)
	if err == nil {
		err = node.Delete(ctx, r.run, removal)
	}
	if reportDelete(diags, "Unable to delete node", have.Label, err); err == nil {
		r.planner.NodeDeleted(have.UUID)
		r.planner.Destroyed(memo.Promises)
	}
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
