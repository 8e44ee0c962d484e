package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/node"
)

type firmwareModel struct {
	Component types.String `tfsdk:"component"`
	URL       types.String `tfsdk:"url"`
	Wait      types.Int64  `tfsdk:"wait"`
}

func firmwareAttribute() schema.Attribute {
	return schema.ListNestedAttribute{
		Optional: true,
		MarkdownDescription: "Firmware to flash, in this order, once for each URL. It is applied by cleaning, even without `clean`, or under `service_when_deployed` by servicing. " +
			"The same file at another scheme, host or port, or with another signature, is not flashed again. Needs API 1.86.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"component": schema.StringAttribute{Required: true, MarkdownDescription: "`bios`, `bmc` or, from Ironic 31 on, `nic:ID`."},
			"url":       schema.StringAttribute{Required: true, MarkdownDescription: "Where the BMC gets the file, such as the `image_url` of an `ironic_image_cache` with `layout = \"firmware\"`."},
			"wait": schema.Int64Attribute{
				Optional: true, MarkdownDescription: "Seconds that Ironic waits after this file, such as for a BMC to restart.",
				Validators: []validator.Int64{int64validator.Between(1, maxSeconds)},
			},
		}},
	}
}

func (m *nodeModel) lifecycle(ctx context.Context, diags *diag.Diagnostics, bmc hardware.BMC) plan.Lifecycle {
	return plan.Lifecycle{
		Manage: m.Manage.ValueBool(), Clean: m.Clean.ValueBool(), Inspect: m.Inspect.ValueBool(),
		Available: m.Available.ValueBool(), Adopt: m.Adopt.ValueBool(),
		Retired: m.Retired.ValueBool(), ServiceWhenDeployed: m.ServiceWhenDeployed.ValueBool(),
		RAIDInterface: cmp.Or(lowered(m.RAIDInterface), bmc.Interfaces["raid"]),
		Hardware: plan.Hardware{
			RAID:     argument(diags, path.Root("raid_config"), m.RAIDConfig, hardware.ParseRAID),
			BIOS:     m.biosSteps(diags),
			Firmware: m.firmware(ctx, diags),
		},
	}
}

func (m *nodeModel) biosSteps(diags *diag.Diagnostics) []hardware.Step {
	steps, err := hardware.ParseBIOSSettings(text(m.BIOSSettings))
	invalidUnquoted(diags, "bios_settings of node "+m.label(), err)
	return steps
}

// firmware leaves out the entries that are not known yet.
func (m *nodeModel) firmware(ctx context.Context, diags *diag.Diagnostics) (files []hardware.Firmware) {
	for i, element := range m.Firmware.Elements() {
		object, _ := element.(types.Object)
		if object.IsUnknown() {
			continue
		}
		given, at := nested[firmwareModel](ctx, diags, object), path.Root("firmware").AtListIndex(i)
		file := hardware.Firmware{
			Component: requiredArgument(diags, at.AtName("component"), given.Component, hardware.ParseComponent),
			URL:       requiredArgument(diags, at.AtName("url"), given.URL, hardware.ParseFirmwareURL),
			Wait:      given.Wait.ValueInt64(),
		}
		switch {
		case file.Component == "" || file.URL == "":
		case slices.ContainsFunc(files, func(other hardware.Firmware) bool { return other.Component == file.Component }):
			invalid(diags, at.AtName("component"), fmt.Errorf("%s is listed twice; to go through two versions, apply one after the other", file.Component))
		default:
			files = append(files, file)
		}
	}
	return files
}

// validateHardware checks the rules that span the arguments for RAID and BIOS.
func (m *nodeModel) validateHardware(ctx context.Context, diags *diag.Diagnostics, spec node.Spec) {
	lifecycle := spec.Lifecycle
	if raid := spec.Fields.Text("raid_interface"); raid != "" && lifecycle.Clean {
		_, err := lifecycle.RAID.Plan(raid)
		invalid(diags, path.Root("raid_config"), err)
	}
	lifecycle.Clean, lifecycle.Firmware = true, nil
	if wanted := lifecycle.Wanted(); !mayBe(m.Clean) && (wanted.RAID != nil || (len(wanted.BIOS) > 0 && !mayBe(m.ServiceWhenDeployed))) {
		diags.AddAttributeWarning(path.Root("clean"), "RAID and BIOS settings are not applied", "raid_config and bios_settings take effect only with clean = true.")
	}
	if lifecycle.RAID.Count() > 1 && mayBe(m.Clean) && spec.Properties["root_device"] == nil && fullyKnown(ctx, m.Properties, m.RootDevice, m.RootDeviceHints) {
		diags.AddAttributeWarning(path.Root("raid_config"), "The root volume is left to a guess",
			"There are several volumes and no root device hints, so the agent deploys to the smallest disk of at least 4 GiB. Set root_device_hints.")
	}
}
