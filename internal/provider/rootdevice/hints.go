// Package rootdevice is the glue of root_device_hints, which a node and an install-config's host both have.
package rootdevice

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// Hints is the model of the attribute.
type Hints struct {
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

// Attribute declares Hints.
func Attribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional:            true,
		MarkdownDescription: "Which disk to deploy to, as in an install-config. A disk must match every hint. Conflicts with `root_device`.",
		Attributes: map[string]schema.Attribute{
			"device_name":          textHint("A path in `/dev` or `/dev/disk/by-path`."),
			"hctl":                 textHint("SCSI address, such as `0:0:0:0`."),
			"model":                textHint("Part of the model's name."),
			"vendor":               textHint("Part of the vendor's name."),
			"serial_number":        textHint("The exact serial number, or the disk's path in `/dev/disk/by-id` that holds it."),
			"wwn":                  textHint("The WWN, as on the disk's label, in `lsblk` or in `/dev/disk/by-id`."),
			"wwn_with_extension":   textHint("The exact WWN with its vendor extension."),
			"wwn_vendor_extension": textHint("The exact vendor extension."),
			"min_size_gigabytes":   schema.Int64Attribute{Optional: true, MarkdownDescription: "The least size, in GiB."},
			"rotational":           schema.BoolAttribute{Optional: true, MarkdownDescription: "True for a spinning disk, false for flash."},
		},
	}
}

func textHint(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

// Decode takes unknown hints as unset.
func (m Hints) Decode() hardware.RootDeviceHints {
	return hardware.RootDeviceHints{
		DeviceName: convert.Text(m.DeviceName), HCTL: convert.Text(m.HCTL), Model: convert.Text(m.Model), Vendor: convert.Text(m.Vendor),
		SerialNumber: convert.Text(m.SerialNumber), WWN: convert.Text(m.WWN), WWNWithExtension: convert.Text(m.WWNWithExtension),
		WWNVendorExtension: convert.Text(m.WWNVendorExtension), MinSizeGigabytes: m.MinSizeGigabytes.ValueInt64(),
		Rotational: convert.KnownBool(m.Rotational),
	}
}

// Encode gives nil if no hint is set.
func Encode(h hardware.RootDeviceHints) *Hints {
	if h == (hardware.RootDeviceHints{}) {
		return nil
	}
	m := &Hints{
		DeviceName: convert.TextOrNull(h.DeviceName), HCTL: convert.TextOrNull(h.HCTL), Model: convert.TextOrNull(h.Model), Vendor: convert.TextOrNull(h.Vendor),
		SerialNumber: convert.TextOrNull(h.SerialNumber), WWN: convert.TextOrNull(h.WWN), WWNWithExtension: convert.TextOrNull(h.WWNWithExtension),
		WWNVendorExtension: convert.TextOrNull(h.WWNVendorExtension), Rotational: types.BoolPointerValue(h.Rotational),
	}
	if h.MinSizeGigabytes != 0 {
		m.MinSizeGigabytes = types.Int64Value(h.MinSizeGigabytes)
	}
	return m
}
