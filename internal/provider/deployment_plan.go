package provider

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func (r *deploymentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var config *deploymentModel
	change := deploymentChange{notes: loadNotes[deploymentNotes](ctx, diags, req.Private)}
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &change.prior)...)
	diags.Append(req.Plan.Get(ctx, &change.plan)...)
	switch {
	case diags.HasError() || r.services == nil:
	case change.plan == nil:
		r.planDestroy(diags, change)
	case change.prior == nil:
		r.planCreate(ctx, diags, config)
	default:
		change.writeOnly = config.UserDataWO
		resp.RequiresReplace = r.planUpdate(ctx, diags, change, !req.Plan.Raw.Equal(req.State.Raw))
		diags.Append(resp.Plan.Set(ctx, change.plan)...)
		if len(resp.RequiresReplace) > 0 {
			r.rehearse(ctx, diags, config)
		} else if id := config.nodeID(diags); id != "" {
			r.ledger.kept.Store(id, change)
		}
	}
}

func (r *deploymentResource) planCreate(ctx context.Context, diags *diag.Diagnostics, config *deploymentModel) {
	id := config.nodeID(diags)
	kept, _ := r.ledger.kept.Load(id)
	if change, forced := kept.(deploymentChange); forced {
		checkReplacement(diags, change, "a replacement is asked for")
		r.rehearse(ctx, diags, config)
	}
	r.ledger.refuseRename(diags, "ironic_deployment", false, id)
	host := r.hostName(ctx, id)
	if id == "" {
		host = "(known after apply)"
		if label := text(config.Name); label != "" {
			host = "of deployment " + label
		}
	}
	r.announceWipe(diags, host, "imaged", "a deployment is created on it")
}

// rehearse makes the checks of a create at plan time. In a replacement, the
// create itself comes too late: the host has been undeployed by then.
func (r *deploymentResource) rehearse(ctx context.Context, diags *diag.Diagnostics, config *deploymentModel) {
	if diags.HasError() {
		return
	}
	if fullyKnown(ctx, config.UserDataURLCACert, config.UserDataURLHeaders, config.UserDataURLInsecure) {
		config.fetched(ctx, diags, config.UserDataWO)
	}
	if r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()
	err := config.deployment(diags, config.UserDataWO).CheckSupport(ctx, client)
	report(diags, "Unable to deploy node", r.ledger.nameOf(config.nodeID(diags)), err)
}

// hostName names a node as well as it can without depending on a server: it
// waits for a slow one, but not for one that is down.
func (r *deploymentResource) hostName(ctx context.Context, id string) string {
	if _, seen := r.ledger.names.Load(id); !seen && !r.unknown && uuid.Validate(id) == nil {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if node, err := r.provisioner.Client.WithoutRetries().RefreshNode(ctx, id); err == nil {
			return node.Label()
		}
	}
	return r.ledger.nameOf(id)
}

func (r *deploymentResource) planDestroy(diags *diag.Diagnostics, change deploymentChange) {
	prior := change.prior
	if keyword(prior.OnDestroy, parseDeploymentOnDestroy) == forget || change.notes.Taken {
		return
	}
	r.ledger.refuseRename(diags, "ironic_deployment", true, text(prior.ID), text(prior.NodeName))
	r.announceWipe(diags, prior.label(), "undeployed", "its deployment is destroyed")
	if prior.Protected.ValueBool() {
		refuseProtected(diags, prior, "its deployment is destroyed")
	}
}

// planUpdate decides between an update in place, a rebuild and a replacement,
// and returns the attributes that force the last.
func (r *deploymentResource) planUpdate(ctx context.Context, diags *diag.Diagnostics, change deploymentChange, differs bool) path.Paths {
	prior, plan := change.prior, change.plan
	plan.ID, plan.NodeName, plan.Claim = prior.ID, prior.NodeName, prior.Claim
	if text(prior.ProvisionState) == string(ironic.Deleting) {
		plan.ProvisionState = types.StringUnknown()
		r.announceReplacement(ctx, diags, change, "it is being undeployed")
		return path.Paths{path.Root("provision_state")}
	}
	plan.DeployedAt, plan.ProvisionState, plan.LastError = prior.DeployedAt, prior.ProvisionState, prior.LastError

	onChange := keyword(plan.OnChange, parseOnChange)
	causes := change.contentChanges(ctx, r.alreadyHeld(ctx, diags, change))
	if change.notes.UnfinishedRebuild && onChange != changeIgnore {
		causes = append(causes, reimageCause{"deployed_at", "its last rebuild did not finish"})
	}
	if otherHost := change.hostChange(); otherHost != nil {
		if change.notes.Imported {
			diags.AddAttributeError(path.Root("node_uuid"), "Imported deployment is on another node", fmt.Sprintf(
				"Host %s was imported, but %s. An import never reimages: import the node too, or correct node_uuid.", prior.label(), otherHost[0].text))
			return nil
		}
		causes, onChange = append(otherHost, causes...), changeReplace
	}

	switch {
	case len(causes) == 0:
		return nil
	case change.notes.Imported:
		if differs {
			diags.AddWarning("Host "+prior.label()+" is taken as it is", fmt.Sprintf(
				"It was imported, so this first update records the configuration without reimaging, although %s. "+
					"Later changes will reimage it. To reimage it now, apply with -replace.", because(causes)))
		}
		return nil
	case onChange == changeIgnore:
		diags.AddWarning("Host "+prior.label()+" is not reimaged", fmt.Sprintf("It keeps what it runs, although %s, because on_change is %q.", because(causes), changeIgnore))
		return nil
	}

	plan.DeployedAt, plan.ProvisionState, plan.LastError = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
	if onChange == changeRebuild {
		r.announceWipe(diags, prior.label(), "rebuilt", because(causes))
		if prior.Protected.ValueBool() && plan.Protected.ValueBool() {
			refuseProtected(diags, prior, because(causes))
		}
		return nil
	}
	r.announceReplacement(ctx, diags, change, because(causes))
	checkReplacement(diags, change, because(causes))
	var forcing path.Paths
	for _, cause := range causes {
		forcing.Append(path.Root(cause.attribute))
	}
	return forcing
}

// announceReplacement speaks for the create too, whose own warnings Terraform drops.
func (r *deploymentResource) announceReplacement(ctx context.Context, diags *diag.Diagnostics, change deploymentChange, cause string) {
	next := change.plan.nodeID(diags)
	if next == "" || change.hostChange() == nil {
		r.announceWipe(diags, change.prior.label(), "reimaged", cause)
		return
	}
	r.announceWipe(diags, change.prior.label(), "undeployed", cause)
	r.announceWipe(diags, r.hostName(ctx, next), "imaged", "the deployment of host "+change.prior.label()+" moves to it")
}

// alreadyHeld covers for the older provider, which left keys such as
// capabilities out of its state although it sent them.
func (r *deploymentResource) alreadyHeld(ctx context.Context, diags *diag.Diagnostics, change deploymentChange) ironic.Document {
	added := change.addedKeys()
	if !change.prior.Claim.IsNull() || len(added) == 0 || !r.requireKnown(diags) {
		return nil
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()
	node, err := client.RefreshNode(ctx, change.prior.ID.ValueString())
	if reportRefresh(diags, "Unable to read deployment", change.prior.label(), err); err != nil {
		return nil
	}
	maps.DeleteFunc(added, func(key string, value any) bool { return !ironic.Matches(node.InstanceInfo()[key], value) })
	return added
}

// checkReplacement refuses what the delete half, which sees only the old
// settings, would get wrong.
func checkReplacement(diags *diag.Diagnostics, change deploymentChange, cause string) {
	prior := change.prior
	was, will := keyword(prior.OnDestroy, parseDeploymentOnDestroy), keyword(change.plan.OnDestroy, parseDeploymentOnDestroy)
	switch {
	case was != will || change.plan.OnDestroy.IsUnknown():
		diags.AddAttributeError(path.Root("on_destroy"), "Cannot change on_destroy within a replacement", fmt.Sprintf(
			"The deployment of host %s is replaced, because %s, and its destroy would follow the old on_destroy. Apply the change of on_destroy first.", prior.label(), cause))
	case was == forget:
		diags.AddAttributeError(path.Root("on_destroy"), "Cannot replace a deployment that is never undeployed", fmt.Sprintf(
			"The deployment of host %s would be replaced, because %s, but on_destroy is %q. To reimage the same host, set on_change = %q. "+
				"To move to another, remove this resource and add a new one.", prior.label(), cause, forget, changeRebuild))
	case prior.Protected.ValueBool():
		refuseProtected(diags, prior, cause)
	}
}

func refuseProtected(diags *diag.Diagnostics, prior *deploymentModel, cause string) {
	diags.AddError("Host "+prior.label()+" is protected",
		fmt.Sprintf("The plan would wipe it, because %s. If that is meant, first apply protected = false on its own.", cause))
}

func because(causes []reimageCause) string {
	texts := make([]string, len(causes))
	for i, cause := range causes {
		texts[i] = cause.text
	}
	return strings.Join(texts, " and ")
}
