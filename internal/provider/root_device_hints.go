package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

type rootDeviceHintsModel struct {
	DeviceName         types.String `tfsdk:"device_name"`
	HCTL               types.String `tfsdk:"hctl"`
	Model              types.String `tfsdk:"model"`
	Vendor             types.String `tfsdk:"vendor"`
	SerialNumber       types.String `tfsdk:"serial_number"`
	WWN                types.String `tfsdk:"wwn"`
	WWNWithExtension   types.String `tfsdk:"wwn_with_extension"`
	WWNVendorExtension types.String `tfsdk:"wwn_vendor_extension"`
	MinSizeGigabytes   types.Int64  `tfsdk:"min_size_gigabytes"`
	Rotational         types.Bool   `tfsdk:"rotational"`
}

func rootDeviceHintsAttribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional:            true,
		MarkdownDescription: "Which disk to deploy to, as in an install-config. A disk must match every hint. Conflicts with `root_device`.",
		Attributes: map[string]schema.Attribute{
			"device_name":          optionalString("A path in `/dev` or `/dev/disk/by-path`."),
			"hctl":                 optionalString("SCSI address, such as `0:0:0:0`."),
			"model":                optionalString("Part of the model's name."),
			"vendor":               optionalString("Part of the vendor's name."),
			"serial_number":        optionalString("The exact serial number."),
			"wwn":                  optionalString("The exact WWN."),
			"wwn_with_extension":   optionalString("The exact WWN with its vendor extension."),
			"wwn_vendor_extension": optionalString("The exact vendor extension."),
			"min_size_gigabytes":   schema.Int64Attribute{Optional: true, MarkdownDescription: "The least size, in GiB."},
			"rotational":           optionalBool("True for a spinning disk, false for flash."),
		},
	}
}

func (m rootDeviceHintsModel) decode() hardware.RootDeviceHints {
	return hardware.RootDeviceHints{
		DeviceName: text(m.DeviceName), HCTL: text(m.HCTL), Model: text(m.Model), Vendor: text(m.Vendor),
		SerialNumber: text(m.SerialNumber), WWN: text(m.WWN), WWNWithExtension: text(m.WWNWithExtension),
		WWNVendorExtension: text(m.WWNVendorExtension), MinSizeGigabytes: m.MinSizeGigabytes.ValueInt64(),
		Rotational: knownBool(m.Rotational),
	}
}

// encodeRootDeviceHints gives nil if no hint is set.
func encodeRootDeviceHints(h hardware.RootDeviceHints) *rootDeviceHintsModel {
	if h == (hardware.RootDeviceHints{}) {
		return nil
	}
	m := &rootDeviceHintsModel{
		DeviceName: textOrNull(h.DeviceName), HCTL: textOrNull(h.HCTL), Model: textOrNull(h.Model), Vendor: textOrNull(h.Vendor),
		SerialNumber: textOrNull(h.SerialNumber), WWN: textOrNull(h.WWN), WWNWithExtension: textOrNull(h.WWNWithExtension),
		WWNVendorExtension: textOrNull(h.WWNVendorExtension), Rotational: types.BoolPointerValue(h.Rotational),
	}
	if h.MinSizeGigabytes != 0 {
		m.MinSizeGigabytes = types.Int64Value(h.MinSizeGigabytes)
	}
	return m
}
