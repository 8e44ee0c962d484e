package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/deployment"
)

type deploymentResource struct {
	configured
	identifiedByUUID
	migrating
}

var (
	_ migratable                          = (*deploymentResource)(nil)
	_ resource.ResourceWithConfigure      = (*deploymentResource)(nil)
	_ resource.ResourceWithIdentity       = (*deploymentResource)(nil)
	_ resource.ResourceWithImportState    = (*deploymentResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*deploymentResource)(nil)
	_ resource.ResourceWithValidateConfig = (*deploymentResource)(nil)
)

func newDeploymentResource() resource.Resource {
	return &deploymentResource{migrating: migrating{"ironic_deployment"}}
}

func (r *deploymentResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	r.migrating.Metadata(ctx, req, resp)
	// A node_uuid that is unknown in the plan may prove to be another node's.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *deploymentResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config deploymentModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.nodeID(&resp.Diagnostics)
		config.deployment(ctx, &resp.Diagnostics, config.UserDataWO)
		config.warnOfCredentials(&resp.Diagnostics)
		config.warnOfNetworkData(&resp.Diagnostics)
		tell(&resp.Diagnostics, config.settings(ctx, config.UserDataWO).DriveWarnings())
	}
}

func (r *deploymentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var config, planned deploymentModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	id := planned.nodeID(diags)
	spec := planned.fetched(ctx, diags, config.UserDataWO)
	spec.Timeout = timeoutOf(diags, planned.Timeouts.Create) //nolint:contextcheck // See timeoutOf.
	if diags.HasError() {
		return
	}

	spec.Party = r.planner.Party(id, spec.Rollout)
	claimed, err := deployment.Create(ctx, r.run, deployment.Creation{
		Spec: spec, Node: id, Ahead: r.planner.Ahead(id), Permit: r.planner.Policy.PermitAction(plan.Target{Node: id}, plannedAction(&planned.DiskAction)),
	})
	if report(diags, "Unable to deploy node", r.planner.NameOf(id), err); claimed == nil {
		return
	}
	notes := plan.Notes{Observation: planned.complete(diags, claimed.Node, claimed.Claim)}
	notes.WriteOnlyUserData = plan.UserDataFingerprint(claimed.Node.UUID, config.UserDataWO.ValueString())
	if err != nil {
		planned.refresh(claimed.Node) // Protection comes only with success.
	} else if claimed.TakenOver {
		tell(diags, plan.TakeoverNotice(claimed.Node.Label(), "was"))
	}
	saveNotes(ctx, diags, resp.Private, notes)
	setIdentity(ctx, diags, resp.Identity, planned.ID)
	diags.Append(resp.State.Set(ctx, planned)...)
}

func (r *deploymentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state deploymentModel
	diags.Append(req.State.Get(ctx, &state)...)
	notes := loadNotes[plan.Notes](ctx, diags, req.Private)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()

	refresh, err := r.planner.RefreshDeployment(ctx, state.deployed(ctx, notes))
	if reportRefresh(diags, "Unable to read deployment", state.label(), err); err != nil {
		return
	}
	if tell(diags, refresh.Notices); refresh.Gone {
		resp.State.RemoveResource(ctx)
		return
	}
	if refresh.Node != nil && refresh.Notes.Lost == "" {
		state.refresh(refresh.Node)
		state.refreshVIFs(refresh.VIFs)
	}
	state.DiskAction, state.Downtime = encodeAction(plan.None), types.StringNull()
	saveNotes(ctx, diags, resp.Private, refresh.Notes)
	diags.Append(resp.State.Set(ctx, state)...)
}

func (r *deploymentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var config, prior, planned deploymentModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	have, want := prior.deployed(ctx, loadNotes[plan.Notes](ctx, diags, req.Private)), planned.settings(ctx, config.UserDataWO)
	memo := loadPrivate[planner.DeploymentMemo](ctx, diags, req.Private, memoKey)
	setIdentity(ctx, diags, resp.Identity, prior.ID)
	timeout := timeoutOf(diags, planned.Timeouts.Update) //nolint:contextcheck // See timeoutOf.
	spec := planned.deployment(ctx, diags, config.UserDataWO)
	if memo.Method.Deploys() {
		spec = planned.fetched(ctx, diags, config.UserDataWO)
	}
	if diags.HasError() {
		return
	}

	action, policy := plannedAction(&planned.DiskAction), r.planner.Policy
	spec.Protected, spec.Party, spec.Timeout = have.Protection(spec.Protected), r.planner.Party(have.UUID, spec.Rollout), timeout
	claimed, err := deployment.Update(ctx, r.run, deployment.Change{
		Spec: spec, Method: memo.Method, Adjusts: memo.Adjusts, Have: have, Permit: policy.PermitAction(r.planner.Target(have), action),
		To: want.Node, ToPermit: policy.PermitAction(plan.Target{Node: want.Node}, action),
	})
	summary := "Unable to update deployment"
	if memo.Method == plan.ByRebuild {
		summary = "Unable to rebuild node"
	}
	if report(diags, summary, have.Label(), err); err != nil {
		return
	}
	seen := have.Observation
	if claimed != nil {
		seen = planned.complete(diags, claimed.Node, claimed.Claim)
	}
	fill(&planned.Downtime, types.StringNull())
	saveNotes(ctx, diags, resp.Private, plan.Notes{
		Observation: seen, WriteOnlyUserData: have.WriteOnlyAfter(memo.Method, want, text(planned.ID)), DigestBeforeIgnore: have.DigestBeforeIgnoreAfter(want),
	})
	setIdentity(ctx, diags, resp.Identity, planned.ID)
	diags.Append(resp.State.Set(ctx, planned)...)
}

func (r *deploymentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state deploymentModel
	diags.Append(req.State.Get(ctx, &state)...)
	memo := loadPrivate[planner.DeploymentMemo](ctx, diags, req.Private, memoKey)
	timeout := timeoutOf(diags, state.Timeouts.Delete) //nolint:contextcheck // See timeoutOf.
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	have := state.deployed(ctx, loadNotes[plan.Notes](ctx, diags, req.Private))
	if r.planner.IsReplacedAhead(have) {
		return
	}
	have, removal, refusals, err := r.planner.Removal(limited, have, memo)
	report(diags, "Unable to undeploy node", have.Label(), err)
	if tell(diags, refusals); diags.HasError() || !have.IsUndeployedOnDestroy() {
		return
	}

	err = deployment.Delete(ctx, r.run, deployment.Removal{
		Removal: removal, Have: have, Party: r.planner.Party(have.UUID, have.Rollout), Timeout: timeout,
		Permit: r.planner.Policy.PermitUndeploy(r.planner.Target(have)),
	})
	if reportDelete(diags, "Unable to undeploy node", have.Label(), err); err == nil {
		r.planner.DeploymentDestroyed(have, memo)
	}
}

func (r *deploymentResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := importID(ctx, diags, req)
	if diags.HasError() || !r.requireKnown(diags) {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	node, err := client.Nodes().Get(ctx, id)
	if err == nil && !node.State.Deployed() {
		err = fmt.Errorf("node %s is %q, so it has no deployment to import", node.Label(), node.State)
	}
	if report(diags, "Unable to import deployment", id, err); err != nil {
		return
	}
	state := blankModel[deploymentModel](ctx, diags, &resp.State, node.UUID)
	state.describe(diags, node)
	notes := plan.Notes{Imported: true}
	r.planner.Imported(state.deployed(ctx, notes))
	saveNotes(ctx, diags, resp.Private, notes)
	setIdentity(ctx, diags, resp.Identity, state.ID)
	diags.Append(resp.State.Set(ctx, state)...)
}
