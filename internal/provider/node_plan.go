package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

func (r *nodeResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var config, prior, plan *nodeModel
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	notes := loadNotes[nodeNotes](ctx, diags, req.Private)
	if diags.HasError() || r.services == nil {
		return
	}
	if plan == nil {
		r.planDestroy(ctx, diags, prior, notes)
		return
	}

	r.planDriver(ctx, diags, config, plan)
	if prior == nil {
		r.ledger.refuseRename(diags, "ironic_node", false, text(plan.Name))
		r.announceCleaning(ctx, diags, plan, provision.Progress{State: ironic.Enroll})
		diags.Append(resp.Plan.Set(ctx, plan)...)
		return
	}

	progress := prior.progress(notes, plan)
	plan.planInterfaces(ctx, config, prior, progress.OwnedFields)
	r.announceCleaning(ctx, diags, plan, progress)
	if progress.State.Deployed() {
		plan.checkWhileDeployed(ctx, diags, prior, notes.Imported)
	}

	plan.Claim, plan.ProvisionState, plan.PowerState, plan.InstanceUUID = prior.Claim, prior.ProvisionState, prior.PowerState, prior.InstanceUUID
	diags.Append(resp.Plan.Set(ctx, plan)...)
	unfinished := plan.lifecycle(diags).Remaining(progress) != provision.Work{} || progress.LeftInMaintenance
	if unfinished || !resp.Plan.Raw.Equal(req.State.Raw) {
		plan.ProvisionState, plan.PowerState, plan.InstanceUUID = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
		if plan.Claim.IsNull() {
			plan.Claim = types.StringUnknown()
		}
		diags.Append(resp.Plan.Set(ctx, plan)...)
	}
}

// progress adds to the notes what an import or an older provider vouches for,
// so that neither leads to cleaning or inspection.
func (m *nodeModel) progress(notes nodeNotes, plan *nodeModel) provision.Progress {
	progress := notes.Progress
	progress.State = cmp.Or(progress.State, ironic.State(m.ProvisionState.ValueString()))
	if m.Claim.IsNull() {
		vouched := m.lifecycle(new(diag.Diagnostics))
		if notes.Imported && (progress.State == ironic.Available || progress.State.Deployed()) {
			vouched = plan.lifecycle(new(diag.Diagnostics))
		}
		progress.Inspected = progress.Inspected || vouched.Inspect
		progress.CleanedWith = cmp.Or(vouched.Cleaning(), progress.CleanedWith)
	}
	return progress
}

func (r *nodeResource) planDriver(ctx context.Context, diags *diag.Diagnostics, config, plan *nodeModel) {
	bmc := plan.bmc(ctx, diags)
	addressKnown := !plan.BMC.IsUnknown() && !bmc.Address.IsUnknown()
	if config.Driver.IsNull() {
		plan.Driver = types.StringUnknown()
		if driver := plan.parsedBMC(ctx, diags).Driver; driver != "" {
			plan.Driver = types.StringValue(driver)
		}
	}
	plan.DerivedDriverInfo = types.MapUnknown(types.StringType)
	if addressKnown && fullyKnown(ctx, plan.DriverInfo, bmc.DisableVerification) && !r.bootstrapUnknown {
		plan.DerivedDriverInfo = plan.derivedDriverInfo(ctx, diags, r.bootstrap)
	}
}

// planInterfaces keeps each interface that the configuration leaves to a
// default, unless the update will give it another.
func (m *nodeModel) planInterfaces(ctx context.Context, config, prior *nodeModel, owned []string) {
	lenient := new(diag.Diagnostics) // Validation has reported on these.
	implied := m.parsedBMC(ctx, lenient).Interfaces
	impliedBefore := prior.parsedBMC(ctx, lenient).Interfaces
	open := m.Driver.IsUnknown() || lowered(m.Driver) != lowered(prior.Driver) || m.BMC.IsUnknown() || m.bmc(ctx, lenient).Address.IsUnknown()

	configured, before := config.interfaces(), prior.interfaces()
	for kind, planned := range m.interfaces() {
		if configured[kind].IsUnknown() || text(*configured[kind]) != "" {
			continue
		}
		ours := slices.Contains(owned, kind+"_interface")
		asImplied := implied[kind] != "" && implied[kind] == lowered(*before[kind])
		changes := open || (!asImplied && (ours || implied[kind] != impliedBefore[kind]))
		switch {
		case configured[kind].IsNull() && (changes || before[kind].Equal(types.StringValue(""))):
			*planned = types.StringUnknown()
		case !changes && (configured[kind].IsNull() || !before[kind].IsNull()):
			*planned = *before[kind]
		}
	}
}

// announceCleaning warns of the work that erases disks, counting on the worst
// where a value is not known yet.
func (r *nodeResource) announceCleaning(ctx context.Context, diags *diag.Diagnostics, plan *nodeModel, progress provision.Progress) {
	lifecycle := plan.lifecycle(diags)
	lifecycle.Clean, lifecycle.Inspect, lifecycle.Available = mayBe(plan.Clean), mayBe(plan.Inspect), mayBe(plan.Available)
	work := lifecycle.Remaining(progress)
	if work.Adopt || progress.State.Deployed() {
		return
	}
	unsure := ""
	if !fullyKnown(ctx, plan.Clean, plan.Inspect, plan.Available, plan.Adopt, plan.AutomatedClean, plan.RAIDConfig, plan.BIOSSettings) {
		unsure = ", or may be: a value is not known until apply"
	}
	switch {
	case work.Clean || (lifecycle.Clean && !fullyKnown(ctx, plan.RAIDConfig, plan.BIOSSettings)):
		r.announceWipe(diags, plan.label(ctx), "cleaned", "raid_config or bios_settings is applied"+unsure)
	case work.Provide && unlessFalse(plan.AutomatedClean):
		r.announceWipe(diags, plan.label(ctx), "cleaned", "it is made available, which runs Ironic's automated cleaning where that is on"+unsure)
	}
}

func (m *nodeModel) checkWhileDeployed(ctx context.Context, diags *diag.Diagnostics, prior *nodeModel, imported bool) {
	// A node without a claim owns nothing yet, so it removes nothing.
	removed := text(m.ResourceClass) == "" && prior.Claim.IsNull()
	if was := text(prior.ResourceClass); was != "" && !m.ResourceClass.IsUnknown() && text(m.ResourceClass) != was && !removed {
		invalid(diags, path.Root("resource_class"), fmt.Errorf("node %s is deployed, and Ironic keeps its resource class %q until it is undeployed", m.label(ctx), was))
	}
	cleaning := m.lifecycle(diags).Cleaning()
	if !imported && cleaning != "" && cleaning != prior.lifecycle(new(diag.Diagnostics)).Cleaning() {
		diags.AddWarning("RAID and BIOS settings of host "+m.label(ctx)+" must wait",
			"The host is deployed and stays as it is. The first plan after it is undeployed will show the cleaning that applies them.")
	}
}

func (r *nodeResource) planDestroy(ctx context.Context, diags *diag.Diagnostics, prior *nodeModel, notes nodeNotes) {
	if keyword(prior.OnDestroy, parseNodeOnDestroy) != nodeDelete || notes.Taken || !notes.State.Deployed() || notes.State == "" {
		return
	}
	r.ledger.refuseRename(diags, "ironic_node", true, text(prior.Name))
	if notes.UnfinishedDeployment != "" {
		r.announceWipe(diags, prior.label(ctx), "undeployed", "its node is destroyed, and holds a deployment that an earlier apply left unfinished")
	}
}
