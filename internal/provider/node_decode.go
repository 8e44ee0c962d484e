package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/rootdevice"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/node"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// spec decodes the model, and reports each bad value on its attribute. Unknown
// values count as unset, so it serves validation too. config tells what the
// user set from what was computed, and holds the write-only password.
func (m *nodeModel) spec(ctx context.Context, diags *diag.Diagnostics, config *nodeModel) node.Spec {
	bmc := m.parsedBMC(diags)
	spec := node.Spec{
		Fields:            ironic.Document{"driver": cmp.Or(lowered(m.Driver), bmc.Driver)},
		Extra:             document(diags, path.Root("extra"), m.Extra, extraValue),
		DriverInfo:        m.driverInfo(diags, bmc, config.bmc().PasswordWO),
		Ports:             m.portSpecs(ctx, diags),
		Traits:            members(diags, path.Root("traits"), m.Traits.Elements(), ironic.ParseTrait),
		Maintenance:       convert.KnownBool(m.Maintenance),
		MaintenanceReason: text(m.MaintenanceReason),
		Lifecycle:         m.lifecycle(ctx, diags, bmc),
		PowerTarget:       argument(diags, path.Root("target_power_state"), m.TargetPowerState, provision.ParsePowerTarget),
		SkipHooks:         m.SkipHooks.ValueBool(),
		PowerTimeout:      time.Duration(m.PowerStateTimeout.ValueInt64()) * time.Second,
	}
	spec.Properties, spec.Capabilities = m.properties(ctx, diags)
	spec.BMCInterfaces = bmc.Interfaces

	if text(config.Driver) == "" && bmc.Driver != "" {
		spec.Fields["driver"] = bmc.Driver
	}
	if spec.Fields["driver"] == bmc.Driver && spec.DriverInfo["redfish_address"] == nil {
		spec.BMCRemoval = bmc.Removal
	}
	if retired := convert.KnownBool(m.Retired); retired != nil {
		spec.Fields["retired"] = *retired
	}
	for name, field := range m.textFields() {
		if value := argument(diags, path.Root(name), *field.value, field.parse); value != "" {
			spec.Fields[name] = value
		}
	}
	if encoded := spec.Fields.Text("network_data"); encoded != "" {
		spec.Fields["network_data"], _ = ironic.ParseValue(encoded) // parseNetworkData has read it.
	}
	configured := config.interfaces()
	for kind, planned := range m.interfaces() {
		if text(*configured[kind]) != "" && text(*planned) != "" {
			spec.Fields[kind+"_interface"] = lowered(*planned)
		}
	}
	if automated := convert.KnownBool(m.AutomatedClean); automated != nil {
		spec.Fields["automated_clean"] = *automated
	}
	if spec.Capabilities["secure_boot"] == "true" && text(m.BootMode) != "" && bmc.Driver != "" && !bmc.SecureBoot {
		invalid(diags, path.Root("boot_mode"), errors.New("this kind of BMC cannot turn secure boot on; use a Redfish address"))
	}
	return spec
}

// settings decodes what a plan decides from. Validation has reported any bad value.
func (m *nodeModel) settings(ctx context.Context) plan.NodeSettings {
	spec := m.spec(ctx, lenient(), m)
	// The address alone locates the BMC, even while the rest of derived_driver_info is unknown.
	for key, value := range m.parsedBMC(lenient()).DriverInfo {
		if spec.DriverInfo[key] == nil {
			spec.DriverInfo[key] = value
		}
	}
	return plan.NodeSettings{
		Name: text(m.Name), Label: m.label(), Machine: spec.Machine(), Simulated: spec.Fields.Text("driver") == hardware.SimulatedDriver,
		AgentURLs: []string{spec.DriverInfo.Text("deploy_kernel"), spec.DriverInfo.Text("deploy_ramdisk")},
		Lifecycle: spec.Lifecycle, AutomatedClean: convert.KnownBool(m.AutomatedClean),
		ResourceClass: text(m.ResourceClass), OnDestroy: keyword(m.OnDestroy, parseNodeOnDestroy),
		PowerTarget: spec.PowerTarget, SecureBoot: spec.Capabilities["secure_boot"] == "true", SkipHooks: spec.SkipHooks, Maintenance: spec.Maintenance,
		NetworkInterface: lowered(m.NetworkInterface), DeployInterface: lowered(m.DeployInterface),
		RootDevice: onlyIf(fullyKnown(ctx, m.Properties, m.RootDevice, m.RootDeviceHints), spec.Properties.Object("root_device")),
		Unknown: unknownAmong(ctx, map[string]attr.Value{
			"adopt": m.Adopt, "automated_clean": m.AutomatedClean, "available": m.Available, "bios_settings": m.BIOSSettings,
			"maintenance": m.Maintenance, "clean": m.Clean, "inspect": m.Inspect, "raid_config": m.RAIDConfig, "resource_class": m.ResourceClass,
			"firmware": m.Firmware, "retired": m.Retired, "service_when_deployed": m.ServiceWhenDeployed, "target_power_state": m.TargetPowerState,
		}),
	}
}

// enrolled decodes a node in state.
func (m *nodeModel) enrolled(ctx context.Context, notes plan.NodeNotes) plan.Enrolled {
	notes.State = cmp.Or(notes.State, ironic.State(text(m.ProvisionState)))
	return plan.Enrolled{NodeSettings: m.settings(ctx), NodeNotes: notes, UUID: text(m.ID), Claim: text(m.Claim)}
}

func lowered(value types.String) string { return strings.ToLower(text(value)) }

func (m *nodeModel) parsedBMC(diags *diag.Diagnostics) hardware.BMC {
	return argument(diags, path.Root("bmc").AtName("address"), m.bmc().Address, hardware.ParseBMC)
}

// parseNetworkData returns the JSON in the form in which it compares with Ironic's.
func parseNetworkData(text string) (string, error) {
	value, err := ironic.ParseValue(text)
	members, isObject := value.(map[string]any)
	switch format := hardware.ForeignNetworkFormat(members); {
	case err != nil || !isObject:
		return "", errors.New("expected the JSON of an object with links and networks, as from provider::ironic::network_data")
	case len(members) == 0:
		return "", nil // Ironic's own way to say that there is none.
	case format != "":
		return "", fmt.Errorf("this looks like %s, and Ironic takes OpenStack's format: make it with provider::ironic::network_data", format)
	default:
		return ironic.Text(members), nil
	}
}

// driverInfoValue never takes a password for JSON.
func driverInfoValue(key, text string) (any, error) {
	if ironic.IsSecretKey(key) {
		return usertext.TrimSecret(text), nil
	}
	return settingValue(key, text)
}

func (m *nodeModel) driverInfo(diags *diag.Diagnostics, bmc hardware.BMC, writeOnly types.String) ironic.Document {
	info := document(diags, path.Root("derived_driver_info"), m.DerivedDriverInfo, jsonOrText)
	credentials := m.bmc()
	if username := text(credentials.Username); username != "" {
		for _, key := range bmc.UsernameKeys {
			info[key] = username
		}
	}
	if password := usertext.TrimSecret(cmp.Or(credentials.Password.ValueString(), writeOnly.ValueString())); password != "" {
		for _, key := range bmc.PasswordKeys {
			info[key] = password
		}
	}
	maps.Copy(info, document(diags, path.Root("driver_info"), m.DriverInfo, driverInfoValue))
	// The older providers' state holds masks, which ignore_changes carries into a plan.
	maps.DeleteFunc(info, func(_ string, value any) bool { return ironic.IsMasked(value) })
	return info
}

// derivedDriverInfo is what the BMC's address and the bootstrap host add.
func (m *nodeModel) derivedDriverInfo(diags *diag.Diagnostics, bootstrap *bootimage.Host, files bootimage.AgentFiles) types.Map {
	bmc := m.parsedBMC(diags)
	derived := map[string]string{}
	maps.Copy(derived, bmc.DriverInfo)
	if m.bmc().DisableVerification.ValueBool() && bmc.VerifyCAKey != "" {
		derived[bmc.VerifyCAKey] = "false"
	}
	if bootstrap != nil {
		agent, err := files.DriverInfo(*bootstrap, m.cpuArch())
		invalid(diags, path.Root("properties").AtMapKey("cpu_arch"), err)
		maps.Copy(derived, agent)
	}
	for key := range convert.Entries(m.DriverInfo) {
		delete(derived, key)
	}
	return stringMap(derived)
}

func (m *nodeModel) cpuArch() string { return convert.Entries(m.Properties)["cpu_arch"] }

func (m *nodeModel) properties(ctx context.Context, diags *diag.Diagnostics) (ironic.Document, map[string]string) {
	at := path.Root("properties")
	properties := without(document(diags, at, m.Properties, settingValue), "capabilities")

	capabilities := map[string]string{}
	maps.Copy(capabilities, argument(diags, at.AtMapKey("capabilities"), types.StringValue(convert.Entries(m.Properties)["capabilities"]), hardware.ParseCapabilities))
	for name, value := range argument(diags, path.Root("boot_mode"), m.BootMode, hardware.BootModeCapabilities) {
		if other, set := capabilities[name]; set && other != value {
			invalid(diags, path.Root("boot_mode"), fmt.Errorf("it needs %s:%s, but properties.capabilities has %s:%s", name, value, name, other))
		}
		capabilities[name] = value
	}

	for attribute, hints := range map[string]ironic.Document{"root_device": m.rootDevice(diags), "root_device_hints": m.rootDeviceHints(ctx, diags)} {
		if len(hints) == 0 {
			continue
		}
		if properties["root_device"] != nil {
			diags.AddAttributeError(path.Root(attribute), "Conflicting root device hints", "Set only one of root_device, root_device_hints and properties.root_device.")
		}
		properties["root_device"] = hints
	}
	return properties, capabilities
}

func (m *nodeModel) rootDevice(diags *diag.Diagnostics) ironic.Document {
	at := path.Root("root_device")
	if bad := new(hardware.HintError); errors.As(hardware.CheckRootDevice(convert.Entries(m.RootDevice)), &bad) {
		invalid(diags, at.AtMapKey(bad.Hint), bad)
	}
	return hardware.AsAgentSpells(document(diags, at, m.RootDevice, trimmedText))
}

func trimmedText(_, text string) (any, error) { return usertext.Trim(text), nil }

func (m *nodeModel) rootDeviceHints(ctx context.Context, diags *diag.Diagnostics) ironic.Document {
	hints, err := nested[rootdevice.Hints](ctx, diags, m.RootDeviceHints).Decode().Ironic()
	if bad := new(hardware.HintError); errors.As(err, &bad) {
		invalid(diags, path.Root("root_device_hints").AtName(bad.Hint), bad)
	}
	return hardware.AsAgentSpells(hints)
}

func (m *nodeModel) portSpecs(ctx context.Context, diags *diag.Diagnostics) []node.PortSpec {
	var specs []node.PortSpec
	for i, port := range m.ports(ctx, diags) {
		at := path.Root("ports").AtListIndex(i).AtName("address")
		mac := argument(diags, at, port.Address, hardware.ParseMAC)
		switch {
		case mac == "":
		case slices.ContainsFunc(specs, func(other node.PortSpec) bool { return other.MAC == mac }):
			invalid(diags, at, fmt.Errorf("the MAC address %s is listed twice", mac))
		default:
			specs = append(specs, node.PortSpec{MAC: mac, PXEEnabled: convert.KnownBool(port.PXEEnabled)})
		}
	}
	return specs
}

// validate checks a configuration, including the rules that span attributes.
func (m *nodeModel) validate(ctx context.Context, diags *diag.Diagnostics) {
	spec := m.spec(ctx, diags, m)
	bmc := m.bmc()
	if !diags.HasError() && spec.Fields.Text("driver") == "" && fullyKnown(ctx, m.Driver, bmc.Address) && !m.BMC.IsUnknown() {
		diags.AddAttributeError(path.Root("driver"), "Missing driver", "Set bmc.address, or else driver.")
	}
	if bmc.Password.ValueString() != "" && bmc.PasswordWO.ValueString() != "" {
		invalid(diags, path.Root("bmc").AtName("password_wo"), errors.New("set either password or password_wo, not both"))
	}
	masked := errors.New("this is Ironic's mask, not the secret; give the real value or leave it out")
	if ironic.IsMasked(bmc.Password.ValueString() + bmc.PasswordWO.ValueString()) {
		invalid(diags, path.Root("bmc").AtName("password"), masked)
	}
	for key, value := range convert.Entries(m.DriverInfo) {
		if ironic.IsMasked(value) {
			invalid(diags, path.Root("driver_info").AtMapKey(key), masked)
		}
	}
	if doubt := m.parsedBMC(lenient()).Doubt; doubt != "" {
		diags.AddAttributeWarning(path.Root("bmc"), "The BMC's address may be wrong", doubt)
	}
	if text(m.RetiredReason) != "" && !mayBe(m.Retired) {
		invalid(diags, path.Root("retired_reason"), errors.New("it needs retired = true"))
	}
	m.validateHardware(ctx, diags, spec)
}

// mayBe reports whether a flag is true, or could turn out to be.
func mayBe(flag types.Bool) bool { return flag.ValueBool() || flag.IsUnknown() }
