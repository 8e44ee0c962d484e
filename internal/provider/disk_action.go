package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

func diskActionAttribute(values string) schema.StringAttribute {
	return computedString("In a plan, the most that this change may do to the host's disks: " + values + ". " +
		"It is unknown if that depends on a value that is not known until apply. It never makes a diff by itself, and a refresh sets it back to `none`.")
}

func encodeAction(action plan.DiskAction) types.String {
	if action == plan.Undecided {
		return types.StringUnknown()
	}
	return types.StringValue(string(action))
}

// plannedAction is for an apply. One that is still undecided permits nothing.
func plannedAction(value *types.String) plan.DiskAction {
	fill(value, encodeAction(plan.None))
	return plan.DiskAction(value.ValueString())
}

// changedAction is the disk_action of an update. Without a refresh, state still holds that of
// the last apply, and a plan whose unknown values prove unchanged must go back to it.
func changedAction(action plan.DiskAction, prior types.String, configKnown bool) types.String {
	if action == plan.None && !configKnown && text(prior) != string(plan.None) {
		return types.StringUnknown()
	}
	return encodeAction(action)
}

func downtimeAttribute(values string) schema.StringAttribute {
	return computedString("In a plan, why the running host goes down although no disk is written: " + values + ". " +
		"It is null if the host stays up, and unknown if that depends on a value that is not known until apply. A refresh sets it back to null.")
}

// changedDowntime is changedAction for downtime.
func changedDowntime(reason marker.Reason, prior types.String, configKnown bool) types.String {
	if reason == plan.UndecidedDowntime || (reason == "" && !configKnown && !prior.IsNull()) {
		return types.StringUnknown()
	}
	return convert.TextOrNull(string(reason))
}

// unknownAmong returns the names of the values that are not fully known.
func unknownAmong(ctx context.Context, values map[string]attr.Value) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return fullyKnown(ctx, values[name]) })
}
