package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

func (r *deploymentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var config, prior, planned *deploymentModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	notes := loadNotes[plan.Notes](ctx, diags, req.Private)
	memo := loadPrivate[planner.DeploymentMemo](ctx, diags, req.Private, memoKey)
	if diags.HasError() || r.services == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()

	switch {
	case planned == nil:
		var notices plan.Notices
		notices, memo = r.planner.DestroyDeployment(prior.deployed(ctx, notes))
		tell(diags, notices)
	case prior == nil:
		var decision plan.Decision
		decision, memo = r.planner.CreateDeployment(ctx, config.wanted(ctx, config.UserDataWO), memo)
		tell(diags, decision.Notices)
		planned.Downtime = types.StringNull()
		if planned.DiskAction = encodeAction(decision.Action); decision.Action != plan.Undecided {
			planned.Takeover = convert.TextOrNull(decision.Takeover)
		}
		diags.Append(resp.Plan.Set(ctx, planned)...)
	default:
		have := prior.deployed(ctx, notes)
		decision, err := r.planner.UpdateDeployment(ctx, have, planned.wanted(ctx, config.UserDataWO))
		if reportRefresh(diags, "Unable to plan deployment", have.Label(), err); err != nil {
			return
		}
		tell(diags, decision.Notices)
		memo = planner.DeploymentMemo{Prior: have.Key(), Method: decision.Method, Adjusts: decision.Adjusts}
		for _, attribute := range decision.Forcing {
			resp.RequiresReplace.Append(path.Root(attribute))
		}
		planned.planComputed(prior, decision, notes.FinishedAt)
		if diags.Append(resp.Plan.Set(ctx, planned)...); !resp.Plan.Raw.Equal(req.State.Raw) {
			planned.DiskAction = changedAction(decision.Action, prior.DiskAction, req.Config.Raw.IsFullyKnown())
			planned.Downtime = changedDowntime(decision.Downtime, prior.Downtime, req.Config.Raw.IsFullyKnown())
			diags.Append(resp.Plan.Set(ctx, planned)...)
		}
	}
	savePrivate(ctx, diags, resp.Private, memoKey, memo)
}

// planComputed keeps the computed attributes that an update leaves alone.
func (m *deploymentModel) planComputed(prior *deploymentModel, decision plan.Decision, finishedAt string) {
	m.ID, m.NodeName, m.Claim, m.Takeover, m.DiskAction = prior.ID, prior.NodeName, prior.Claim, prior.Takeover, prior.DiskAction
	m.DeployedAt, m.ProvisionState, m.LastError, m.Downtime = prior.DeployedAt, prior.ProvisionState, prior.LastError, prior.Downtime
	unknown := types.StringUnknown()
	if decision.Adjusts {
		m.ProvisionState, m.LastError = unknown, unknown // Where no argument has changed, nothing else would make Terraform run the update.
	}
	switch decision.Method {
	case plan.ByRecording:
	case plan.ByCatchingUp:
		m.DeployedAt = types.StringValue(finishedAt)
	case plan.ByRecovering:
		m.ProvisionState, m.LastError = unknown, unknown
	case plan.ByMove:
		m.ID, m.NodeName, m.Claim = unknown, unknown, unknown
		fallthrough
	default:
		m.DeployedAt, m.ProvisionState, m.LastError = unknown, unknown, unknown
	}
}
