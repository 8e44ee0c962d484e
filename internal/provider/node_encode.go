package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// complete fills in what the plan left unknown.
func (m *nodeModel) complete(claimed *provision.Claimed) {
	node := claimed.Node
	fill(&m.ID, types.StringValue(node.UUID))
	fill(&m.Claim, types.StringValue(claimed.Claim))
	fill(&m.Downtime, types.StringNull())
	fill(&m.BIOSDrift, types.MapNull(types.StringType))
	fill(&m.Driver, types.StringValue(node.Driver))
	for kind, value := range m.interfaces() {
		fill(value, convert.TextOrNull(node.Interface(kind)))
	}
	m.setStatus(node)
}

func (m *nodeModel) setStatus(node *ironic.Node) {
	m.ProvisionState = types.StringValue(string(node.State))
	m.PowerState = types.StringValue(node.PowerState)
	m.InstanceUUID = types.StringValue(node.InstanceUUID)
}

// refresh shows where Ironic differs from what the configuration set.
func (m *nodeModel) refresh(ctx context.Context, diags *diag.Diagnostics, node *ironic.Node, ports []*ironic.Port) {
	m.setStatus(node)
	refreshComputed(&m.Driver, node.Driver)
	for kind, value := range m.interfaces() {
		if lowered(*value) != node.Fields.Text(kind+"_interface") {
			refreshComputed(value, node.Interface(kind))
		}
	}
	for name, field := range m.textFields() {
		*field.value = refreshText(*field.value, node.Fields.Text(name), field.parse)
	}
	m.AutomatedClean, m.Retired = refreshBool(m.AutomatedClean, node.AutomatedClean), refreshBool(m.Retired, &node.Retired)
	if m.Maintenance = refreshBool(m.Maintenance, &node.Maintenance); m.Maintenance.ValueBool() {
		m.MaintenanceReason = refreshText(m.MaintenanceReason, node.MaintenanceReason, verbatim)
	}
	m.Extra = refreshMap(m.Extra, node.Extra(), extraValue)
	if !node.HidesDriverInfo() {
		m.refreshCredentials(ctx, diags, node.DriverInfo())
		m.DriverInfo = refreshMap(m.DriverInfo, node.DriverInfo(), driverInfoValue)
		m.DerivedDriverInfo = refreshMap(m.DerivedDriverInfo, node.DriverInfo(), jsonOrText)
	}
	m.refreshProperties(ctx, node)
	m.refreshPorts(ctx, diags, ports)

	if !m.Traits.IsNull() {
		m.Traits = types.SetValueMust(types.StringType, slices.DeleteFunc(m.Traits.Elements(), func(element attr.Value) bool {
			trait, _ := element.(types.String)
			return text(trait) != "" && !slices.Contains(node.Traits, keyword(trait, ironic.ParseTrait))
		}))
	}
}

// refreshComputed keeps a configured "", which stands for any default.
func refreshComputed(value *types.String, remote string) {
	if value.IsNull() || (text(*value) != "" && !strings.EqualFold(text(*value), remote)) {
		*value = convert.TextOrNull(remote)
	}
}

func (m *nodeModel) refreshCredentials(ctx context.Context, diags *diag.Diagnostics, remote ironic.Document) {
	if m.BMC.IsNull() {
		return
	}
	credentials, bmc, overridden := m.bmc(), m.parsedBMC(diags), convert.Entries(m.DriverInfo)
	for _, key := range bmc.UsernameKeys {
		if overridden[key] == "" {
			credentials.Username = refreshText(credentials.Username, remote.Text(key), verbatim)
		}
	}
	for _, key := range bmc.PasswordKeys {
		// Of a password, only its absence can be seen.
		if overridden[key] == "" && remote[key] == nil {
			credentials.Password = refreshText(credentials.Password, "", verbatim)
			credentials.PasswordWOVersion = refreshText(credentials.PasswordWOVersion, "", verbatim)
		}
	}
	object, problems := types.ObjectValueFrom(ctx, m.BMC.AttributeTypes(ctx), credentials)
	diags.Append(problems...)
	m.BMC = object
}

func (m *nodeModel) refreshProperties(ctx context.Context, node *ironic.Node) {
	// State may hold values from Ironic that a configuration could not.
	lenient := new(diag.Diagnostics)
	capabilities := provision.CapabilitiesOf(node)
	// seen returns the node's side of some capabilities, and whether it differs.
	seen := func(wanted map[string]string) (map[string]string, bool) {
		theirs := maps.Clone(capabilities)
		maps.DeleteFunc(theirs, func(name, _ string) bool { return wanted[name] == "" })
		return theirs, !maps.Equal(theirs, wanted)
	}

	remote := ironic.Document{}
	maps.Copy(remote, node.Properties())
	configured := convert.Entries(m.Properties)["capabilities"]
	if wanted, err := hardware.ParseCapabilities(configured); err == nil {
		remote["capabilities"] = configured
		if theirs, differs := seen(wanted); differs {
			remote["capabilities"] = hardware.FormatCapabilities(theirs)
		}
	}
	m.Properties = refreshMap(m.Properties, remote, settingValue)

	if wanted, err := hardware.BootModeCapabilities(text(m.BootMode)); err == nil {
		if _, differs := seen(wanted); differs {
			m.BootMode = types.StringNull()
		}
	}
	// Hints are owned as a whole, since one more can pick another disk.
	hints := node.Properties().Object("root_device")
	if wanted := m.rootDevice(lenient); len(wanted) > 0 && !ironic.Matches(hints, wanted) {
		m.RootDevice = stringMap(hints)
		// If Ironic has a spelling that the agent cannot match, state must differ from a configuration with the same spelling.
		if ironic.Matches(m.rootDevice(lenient), wanted) {
			m.RootDevice = types.MapNull(types.StringType)
		}
	}
	if wanted := m.rootDeviceHints(ctx, lenient); len(wanted) > 0 && !ironic.Matches(hints, wanted) {
		m.RootDeviceHints = types.ObjectNull(m.RootDeviceHints.AttributeTypes(ctx))
	}
}

func (m *nodeModel) refreshPorts(ctx context.Context, diags *diag.Diagnostics, remote []*ironic.Port) {
	if m.Ports.IsNull() {
		return
	}
	present := []nodePortModel{}
	for _, port := range m.ports(ctx, diags) {
		mac := keyword(port.Address, hardware.ParseMAC)
		if at := slices.IndexFunc(remote, func(port *ironic.Port) bool { return port.Address == mac }); at >= 0 {
			port.PXEEnabled = refreshBool(port.PXEEnabled, &remote[at].PXEEnabled)
		} else if mac != "" {
			continue
		}
		present = append(present, port)
	}
	m.setPorts(ctx, diags, present)
}

func (m *nodeModel) setPorts(ctx context.Context, diags *diag.Diagnostics, ports []nodePortModel) {
	list, problems := types.ListValueFrom(ctx, m.Ports.ElementType(ctx), ports)
	diags.Append(problems...)
	m.Ports = list
}

// describe fills a blank model from a node, for an import. It leaves out
// driver_info, whose secrets Ironic masks.
func (m *nodeModel) describe(ctx context.Context, diags *diag.Diagnostics, node *ironic.Node, ports []*ironic.Port) {
	for name, field := range m.textFields() {
		*field.value = convert.TextOrNull(node.Fields.Text(name))
	}
	if len(node.Fields.Object("network_data")) == 0 {
		m.NetworkData = types.StringNull()
	}
	m.AutomatedClean = types.BoolPointerValue(node.AutomatedClean)
	if node.Retired {
		m.Retired = types.BoolValue(true)
	}
	m.Extra = stringMap(without(node.Extra(), marker.Keys...))
	m.Properties = stringMap(without(node.Properties(), "root_device"))
	m.RootDevice = stringMap(node.Properties().Object("root_device"))
	if len(node.Traits) > 0 {
		m.Traits = types.SetValueMust(types.StringType, stringValues(node.Traits))
	}
	var described []nodePortModel
	for _, port := range ports {
		described = append(described, nodePortModel{Address: types.StringValue(port.Address), PXEEnabled: types.BoolValue(port.PXEEnabled)})
	}
	m.setPorts(ctx, diags, described)
	m.refresh(ctx, diags, node, ports)
}
