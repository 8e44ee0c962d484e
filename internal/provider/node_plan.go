package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/node"
)

func (r *nodeResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var config, prior, planned *nodeModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &planned)...)
	notes := loadNotes[plan.NodeNotes](ctx, diags, req.Private)
	memo := loadPrivate[planner.NodeMemo](ctx, diags, req.Private, memoKey)
	if diags.HasError() || r.services == nil {
		return
	}
	if planned == nil {
		notices, memo := r.planner.DestroyNode(prior.enrolled(ctx, notes))
		tell(diags, notices)
		savePrivate(ctx, diags, resp.Private, memoKey, memo)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()

	r.planDriver(ctx, diags, config, planned)
	if prior == nil {
		var known *node.Spec
		if spec := planned.spec(ctx, lenient(), config); planned.isIdentified(ctx, config) {
			known = &spec
		}
		planned.BIOSDrift, planned.Downtime = types.MapNull(types.StringType), types.StringNull()
		creation := r.planner.CreateNode(ctx, planned.settings(ctx), known, memo)
		tell(diags, creation.Notices)
		if planned.DiskAction, memo = encodeAction(creation.Action), creation.Memo; creation.UUID != "" {
			planned.ID = types.StringValue(creation.UUID)
		}
		diags.Append(resp.Plan.Set(ctx, planned)...)
	} else {
		have := prior.enrolled(ctx, notes)
		planned.planInterfaces(ctx, config, prior, notes.OwnedFields, false)
		want := planned.settings(ctx)
		decision := r.planner.UpdateNode(ctx, have, want)
		tell(diags, decision.Notices)
		memo = planner.NodeMemo{Prior: have.UUID}
		if want.Lifecycle.BuildsRAID(decision.Progress) {
			planned.planInterfaces(ctx, config, prior, notes.OwnedFields, true)
		}
		if planned.BIOSDrift = prior.BIOSDrift; decision.Work.Clean || decision.Work.Service || !req.Config.Raw.IsFullyKnown() {
			planned.BIOSDrift = types.MapUnknown(types.StringType)
		}
		planned.Claim, planned.DiskAction, planned.Downtime = prior.Claim, prior.DiskAction, prior.Downtime
		planned.ProvisionState, planned.PowerState, planned.InstanceUUID = prior.ProvisionState, prior.PowerState, prior.InstanceUUID
		if diags.Append(resp.Plan.Set(ctx, planned)...); decision.Pending || !resp.Plan.Raw.Equal(req.State.Raw) {
			planned.ProvisionState, planned.PowerState, planned.InstanceUUID = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
			planned.DiskAction = changedAction(decision.Action, prior.DiskAction, req.Config.Raw.IsFullyKnown())
			planned.Downtime = changedDowntime(decision.Downtime, prior.Downtime, req.Config.Raw.IsFullyKnown())
			if planned.Claim.IsNull() {
				planned.Claim = types.StringUnknown()
			}
			diags.Append(resp.Plan.Set(ctx, planned)...)
		}
	}
	savePrivate(ctx, diags, resp.Private, memoKey, memo)
}

// isIdentified reports whether all is known by which a create recognises an earlier try.
func (m *nodeModel) isIdentified(ctx context.Context, config *nodeModel) bool {
	bmc := m.bmc()
	values := []attr.Value{
		m.Driver, m.DerivedDriverInfo, m.DriverInfo, bmc.Username, m.Properties, m.RootDevice, m.RootDeviceHints, m.BootMode, m.Extra, m.Ports, m.AutomatedClean, m.Retired,
	}
	for _, field := range m.textFields() {
		values = append(values, *field.value)
	}
	for _, configured := range config.interfaces() {
		values = append(values, *configured)
	}
	return fullyKnown(ctx, values...)
}

func (r *nodeResource) planDriver(ctx context.Context, diags *diag.Diagnostics, config, planned *nodeModel) {
	bmc := planned.bmc()
	addressKnown := !planned.BMC.IsUnknown() && !bmc.Address.IsUnknown()
	if config.Driver.IsNull() {
		planned.Driver = types.StringUnknown()
		if driver := planned.parsedBMC(diags).Driver; driver != "" {
			planned.Driver = types.StringValue(driver)
		}
	}
	planned.DerivedDriverInfo = types.MapUnknown(types.StringType)
	architecture := planned.Properties.Elements()["cpu_arch"]
	agentUnknown := r.bootstrapUnknown ||
		(r.agentFiles == bootimage.AgentByArchitecture && (planned.Properties.IsUnknown() || (architecture != nil && architecture.IsUnknown())))
	if addressKnown && fullyKnown(ctx, planned.DriverInfo, bmc.DisableVerification) && !agentUnknown {
		planned.DerivedDriverInfo = planned.derivedDriverInfo(diags, r.bootstrap, r.agentFiles)
	}
	if convert.Entries(planned.DerivedDriverInfo)["deploy_kernel"] != "" && r.agentFiles.MayNotFit(planned.cpuArch()) {
		diags.AddAttributeWarning(path.Root("properties"), "A node may get the wrong agent", fmt.Sprintf(
			`Host %s has cpu_arch %s, and gets the generic agent, which is usually for x86_64. Set agent_files = "by_architecture" on the provider, `+
				`or "generic" if that agent does fit.`, planned.label(), planned.cpuArch()))
	}
}

// planInterfaces keeps each interface that the configuration leaves to a
// default, unless the update will give it another.
func (m *nodeModel) planInterfaces(ctx context.Context, config, prior *nodeModel, owned []string, buildsRAID bool) {
	impliedBy := func(model *nodeModel, buildsRAID bool) map[string]string {
		bmc := model.parsedBMC(lenient())
		return node.ImpliedInterfaces(bmc.Interfaces, model.lifecycle(ctx, lenient(), bmc), lowered(prior.RAIDInterface), buildsRAID)
	}
	implied, impliedBefore := impliedBy(m, buildsRAID), impliedBy(prior, false)
	raidOpen := !m.RAIDConfig.IsNull() && !fullyKnown(ctx, m.RAIDConfig, m.Clean)
	open := m.Driver.IsUnknown() || lowered(m.Driver) != lowered(prior.Driver) || m.BMC.IsUnknown() || m.bmc().Address.IsUnknown()

	configured, before := config.interfaces(), prior.interfaces()
	for kind, planned := range m.interfaces() {
		if configured[kind].IsUnknown() || text(*configured[kind]) != "" {
			continue
		}
		ours := slices.Contains(owned, kind+"_interface")
		asImplied := implied[kind] != "" && implied[kind] == lowered(*before[kind])
		changes := open || (kind == "raid" && raidOpen) || (!asImplied && (ours || implied[kind] != impliedBefore[kind]))
		switch {
		case configured[kind].IsNull() && (changes || before[kind].Equal(types.StringValue(""))):
			*planned = types.StringUnknown()
		case !changes && (configured[kind].IsNull() || !before[kind].IsNull()):
			*planned = *before[kind]
		}
	}
}
