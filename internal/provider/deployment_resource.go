package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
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

func (r *deploymentResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config deploymentModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.nodeID(&resp.Diagnostics)
		config.deployment(&resp.Diagnostics, config.UserDataWO)
	}
}

func (r *deploymentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var config, plan deploymentModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Create)
	defer cancel()
	id := plan.nodeID(diags)
	deployment := plan.fetched(ctx, diags, config.UserDataWO)
	if diags.HasError() {
		return
	}

	claimed, err := r.provisioner.Deploy(ctx, id, deployment)
	report(diags, "Unable to deploy node", r.ledger.nameOf(id), err)
	if claimed != nil {
		plan.complete(claimed.Node, claimed.Claim)
		if err != nil {
			plan.refresh(claimed.Node) // Protection comes only with success.
		}
		saveNotes(ctx, diags, resp.Private, deploymentNotes{WriteOnlyUserData: plan.fingerprint(config.UserDataWO)})
		setIdentity(ctx, diags, resp.Identity, plan.ID)
		diags.Append(resp.State.Set(ctx, plan)...)
	}
}

func (r *deploymentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state deploymentModel
	diags.Append(req.State.Get(ctx, &state)...)
	notes := loadNotes[deploymentNotes](ctx, diags, req.Private)
	if setIdentity(ctx, diags, resp.Identity, state.ID); diags.HasError() || r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	node, err := client.RefreshNode(ctx, state.ID.ValueString())
	if ironic.KindOf(err) == ironic.NotFound || (err == nil && !node.State.Deployed() && node.State != ironic.Deleting) {
		resp.State.RemoveResource(ctx)
		return
	}
	var occupancy provision.Occupancy
	if err == nil {
		occupancy, err = provision.OccupancyOf(node)
	}
	if reportRefresh(diags, "Unable to read deployment", state.label(), err); err != nil {
		return
	}

	notes.Taken = !occupancy.HeldBy(state.Claim.ValueString(), node)
	// A teardown may still fail, so the resource that could try it again stays until it is over.
	if node.State == ironic.Deleting && (notes.Taken || keyword(state.OnDestroy, parseDeploymentOnDestroy) == forget) {
		resp.State.RemoveResource(ctx)
		return
	}
	state.refresh(node)
	notes.UnfinishedRebuild = occupancy.UnfinishedRebuild && !notes.Taken && !notes.Imported
	warnOfDifferences(diags, &state, notes, node)
	r.ledger.names.Store(node.UUID, node.Label())
	saveNotes(ctx, diags, resp.Private, notes)
	diags.Append(resp.State.Set(ctx, state)...)
}

func warnOfDifferences(diags *diag.Diagnostics, state *deploymentModel, notes deploymentNotes, node *ironic.Node) {
	const advice = "No reimage is planned for this. To deploy the configuration again, apply with -replace."
	differing := provision.RemoteChanges(node, state.instanceInfo(new(diag.Diagnostics)))
	switch {
	case notes.Taken:
		diags.AddWarning("Host "+node.Label()+" runs another deployment",
			fmt.Sprintf("This resource will neither rebuild nor undeploy it: %s.", provision.ErrNotOurs))
	case notes.UnfinishedRebuild:
	case node.State == ironic.DeployFailed || node.State == ironic.TeardownFailed:
		diags.AddWarning(fmt.Sprintf("Host %s is %q", node.Label(), node.State), "Ironic's last_error: "+node.LastError+"\n\n"+advice)
	case len(differing) > 0 && keyword(state.OnChange, parseOnChange) != changeIgnore:
		diags.AddWarning("Ironic holds other image settings for host "+node.Label(),
			fmt.Sprintf("These keys of instance_info differ: %s. Ironic rewrites some itself, such as after a redirect. %s", strings.Join(differing, ", "), advice))
	}
}

func (r *deploymentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var config, prior, plan deploymentModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	change := deploymentChange{prior: &prior, plan: &plan, writeOnly: config.UserDataWO, notes: loadNotes[deploymentNotes](ctx, diags, req.Private)}
	setIdentity(ctx, diags, resp.Identity, prior.ID)
	ctx, cancel := withTimeout(ctx, diags, plan.Timeouts.Update)
	defer cancel()
	if diags.HasError() {
		return
	}

	// Removing the argument lifts only a protection that it set.
	protected := plan.Protected.ValueBoolPointer()
	if protected == nil && prior.Protected.ValueBool() && !change.notes.Imported {
		protected = new(bool)
	}
	id, claim := prior.ID.ValueString(), prior.Claim.ValueString()
	notes := deploymentNotes{WriteOnlyUserData: plan.fingerprint(config.UserDataWO), Taken: change.notes.Taken}
	if change.keepsWriteOnlyUserData() {
		notes.WriteOnlyUserData = change.notes.WriteOnlyUserData
	}

	// Terraform refuses a known value that turns unknown between plan and
	// apply, so this sign cannot appear unless the approved plan had it.
	if plan.DeployedAt.IsUnknown() {
		deployment := plan.fetched(ctx, diags, config.UserDataWO)
		if deployment.Protected = protected; diags.HasError() {
			return
		}
		node, err := r.provisioner.Rebuild(ctx, id, claim, deployment)
		if report(diags, "Unable to rebuild node", prior.label(), err); err != nil {
			return
		}
		plan.complete(node, claim)
	} else if moved := change.movedKeys(); len(moved) > 0 || (protected != nil && !plan.Protected.Equal(prior.Protected)) {
		err := r.provisioner.Adjust(ctx, id, claim, moved, protected)
		if report(diags, "Unable to update deployment", prior.label(), err); err != nil {
			return
		}
	}
	saveNotes(ctx, diags, resp.Private, notes)
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *deploymentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state deploymentModel
	diags.Append(req.State.Get(ctx, &state)...)
	ctx, cancel := withTimeout(ctx, diags, state.Timeouts.Delete)
	defer cancel()
	if diags.HasError() || keyword(state.OnDestroy, parseDeploymentOnDestroy) == forget {
		return
	}
	// Before 1.3, Terraform does not show a destroy's plan to the provider.
	if !r.allowWipe && !loadNotes[deploymentNotes](ctx, diags, req.Private).Taken {
		r.announceWipe(diags, state.label(), "undeployed", "its deployment is destroyed")
		return
	}
	reportDelete(diags, "Unable to undeploy node", state.label(), r.provisioner.Undeploy(ctx, state.ID.ValueString(), state.Claim.ValueString()))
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
	var occupancy provision.Occupancy
	if err == nil {
		occupancy, err = provision.OccupancyOf(node)
	}
	if err == nil && !node.State.Deployed() {
		err = fmt.Errorf("node %s is %q, so it has no deployment to import", node.Label(), node.State)
	}
	if report(diags, "Unable to import deployment", id, err); err != nil {
		return
	}
	state := blankModel[deploymentModel](ctx, diags, &resp.State, node.UUID)
	state.describe(node, occupancy.Claim)
	saveNotes(ctx, diags, resp.Private, deploymentNotes{Imported: true})
	setIdentity(ctx, diags, resp.Identity, state.ID)
	diags.Append(resp.State.Set(ctx, state)...)
}
