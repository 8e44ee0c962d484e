package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

type nodeModel struct {
	ID              types.String `tfsdk:"id"`
	Name            types.String `tfsdk:"name"`
	Driver          types.String `tfsdk:"driver"`
	BMC             types.Object `tfsdk:"bmc"`
	DriverInfo      types.Map    `tfsdk:"driver_info"`
	Properties      types.Map    `tfsdk:"properties"`
	RootDevice      types.Map    `tfsdk:"root_device"`
	RootDeviceHints types.Object `tfsdk:"root_device_hints"`
	BootMode        types.String `tfsdk:"boot_mode"`
	Extra           types.Map    `tfsdk:"extra"`
	Ports           types.List   `tfsdk:"ports"`
	Traits          types.Set    `tfsdk:"traits"`

	ResourceClass     types.String `tfsdk:"resource_class"`
	Owner             types.String `tfsdk:"owner"`
	Lessee            types.String `tfsdk:"lessee"`
	Description       types.String `tfsdk:"description"`
	ConductorGroup    types.String `tfsdk:"conductor_group"`
	NetworkData       types.String `tfsdk:"network_data"`
	Shard             types.String `tfsdk:"shard"`
	Retired           types.Bool   `tfsdk:"retired"`
	RetiredReason     types.String `tfsdk:"retired_reason"`
	AutomatedClean    types.Bool   `tfsdk:"automated_clean"`
	Maintenance       types.Bool   `tfsdk:"maintenance"`
	MaintenanceReason types.String `tfsdk:"maintenance_reason"`

	BIOSInterface       types.String `tfsdk:"bios_interface"`
	BootInterface       types.String `tfsdk:"boot_interface"`
	ConsoleInterface    types.String `tfsdk:"console_interface"`
	DeployInterface     types.String `tfsdk:"deploy_interface"`
	FirmwareInterface   types.String `tfsdk:"firmware_interface"`
	InspectInterface    types.String `tfsdk:"inspect_interface"`
	ManagementInterface types.String `tfsdk:"management_interface"`
	NetworkInterface    types.String `tfsdk:"network_interface"`
	PowerInterface      types.String `tfsdk:"power_interface"`
	RAIDInterface       types.String `tfsdk:"raid_interface"`
	RescueInterface     types.String `tfsdk:"rescue_interface"`
	StorageInterface    types.String `tfsdk:"storage_interface"`
	VendorInterface     types.String `tfsdk:"vendor_interface"`

	Manage              types.Bool     `tfsdk:"manage"`
	Clean               types.Bool     `tfsdk:"clean"`
	Inspect             types.Bool     `tfsdk:"inspect"`
	Available           types.Bool     `tfsdk:"available"`
	Adopt               types.Bool     `tfsdk:"adopt"`
	RAIDConfig          types.String   `tfsdk:"raid_config"`
	BIOSSettings        types.String   `tfsdk:"bios_settings"`
	Firmware            types.List     `tfsdk:"firmware"`
	ServiceWhenDeployed types.Bool     `tfsdk:"service_when_deployed"`
	TargetPowerState    types.String   `tfsdk:"target_power_state"`
	SkipHooks           types.Bool     `tfsdk:"skip_hooks"`
	PowerStateTimeout   types.Int64    `tfsdk:"power_state_timeout"`
	OnDestroy           types.String   `tfsdk:"on_destroy"`
	Timeouts            timeouts.Value `tfsdk:"timeouts"`

	DiskAction        types.String `tfsdk:"disk_action"`
	Downtime          types.String `tfsdk:"downtime"`
	BIOSDrift         types.Map    `tfsdk:"bios_drift"`
	DerivedDriverInfo types.Map    `tfsdk:"derived_driver_info"`
	Claim             types.String `tfsdk:"claim"`
	InstanceUUID      types.String `tfsdk:"instance_uuid"`
	ProvisionState    types.String `tfsdk:"provision_state"`
	PowerState        types.String `tfsdk:"power_state"`
}

type bmcModel struct {
	Address             types.String `tfsdk:"address"`
	Username            types.String `tfsdk:"username"`
	Password            types.String `tfsdk:"password"`
	PasswordWO          types.String `tfsdk:"password_wo"`
	PasswordWOVersion   types.String `tfsdk:"password_wo_version"`
	DisableVerification types.Bool   `tfsdk:"disable_certificate_verification"`
}

type nodePortModel struct {
	Address    types.String `tfsdk:"address"`
	PXEEnabled types.Bool   `tfsdk:"pxe_enabled"`
}

// interfaces returns the interface attributes by kind.
func (m *nodeModel) interfaces() map[string]*types.String {
	return map[string]*types.String{
		"bios": &m.BIOSInterface, "boot": &m.BootInterface, "console": &m.ConsoleInterface, "deploy": &m.DeployInterface,
		"firmware": &m.FirmwareInterface, "inspect": &m.InspectInterface, "management": &m.ManagementInterface,
		"network": &m.NetworkInterface, "power": &m.PowerInterface, "raid": &m.RAIDInterface, "rescue": &m.RescueInterface,
		"storage": &m.StorageInterface, "vendor": &m.VendorInterface,
	}
}

// textField is an argument that Ironic stores under the same name.
type textField struct {
	value *types.String
	parse func(string) (string, error)
}

func (m *nodeModel) textFields() map[string]textField {
	return map[string]textField{
		"name":            {&m.Name, ironic.ParseName},
		"resource_class":  {&m.ResourceClass, verbatim},
		"owner":           {&m.Owner, verbatim},
		"lessee":          {&m.Lessee, verbatim},
		"shard":           {&m.Shard, verbatim},
		"retired_reason":  {&m.RetiredReason, verbatim},
		"description":     {&m.Description, verbatim},
		"network_data":    {&m.NetworkData, parseNetworkData},
		"conductor_group": {&m.ConductorGroup, ironic.ParseConductorGroup},
	}
}

// label names the host in messages, even before it exists.
func (m *nodeModel) label() string {
	for _, identifier := range []types.String{m.Name, m.ID, m.bmc().Address} {
		if text(identifier) != "" {
			return text(identifier)
		}
	}
	return "(not named yet)"
}

// nested decodes an object. A null or unknown one has no members set.
func nested[M any](ctx context.Context, diags *diag.Diagnostics, object types.Object) (model M) {
	diags.Append(object.As(ctx, &model, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true, UnhandledUnknownAsEmpty: true})...)
	return model
}

// bmc is called many times in each plan, so it does without the framework's slow reflection.
func (m *nodeModel) bmc() bmcModel {
	members := m.BMC.Attributes()
	text := func(name string) types.String {
		value, _ := members[name].(types.String)
		return value
	}
	disabled, _ := members["disable_certificate_verification"].(types.Bool)
	return bmcModel{
		Address: text("address"), Username: text("username"), Password: text("password"),
		PasswordWO: text("password_wo"), PasswordWOVersion: text("password_wo_version"), DisableVerification: disabled,
	}
}

func (m *nodeModel) ports(ctx context.Context, diags *diag.Diagnostics) []nodePortModel {
	var ports []nodePortModel
	for _, element := range m.Ports.Elements() {
		object, _ := element.(types.Object)
		ports = append(ports, nested[nodePortModel](ctx, diags, object))
	}
	return ports
}
