package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/port"
)

type portGroupModel struct {
	recordFields
	NodeUUID        types.String `tfsdk:"node_uuid"`
	Name            types.String `tfsdk:"name"`
	Address         types.String `tfsdk:"address"`
	Mode            types.String `tfsdk:"mode"`
	Properties      types.Map    `tfsdk:"properties"`
	Extra           types.Map    `tfsdk:"extra"`
	StandalonePorts types.Bool   `tfsdk:"standalone_ports_supported"`
}

func (*portGroupModel) schema(ctx context.Context, _ string) schema.Schema {
	return schema.Schema{
		Version: stateVersion,
		MarkdownDescription: "A bond of a node's ports, which join it with `port_group_uuid`. A group with the same name or address " +
			"on the same node is taken over: set one of the two, so that an apply that is cut short leaves no duplicate.",
		Attributes: map[string]schema.Attribute{
			"id":         stableString("The port group's UUID."),
			"node_uuid":  parentNodeAttribute(),
			"name":       optionalString("A name that is unique across Ironic."),
			"address":    optionalString("MAC address of the bond, in any letter case, with colons or dashes."),
			"mode":       optionalString("Bonding mode, such as `802.3ad`. Ironic's default is `active-backup`.", stringvalidator.UTF8LengthAtMost(255)),
			"properties": optionalMap("Bonding options, such as `miimon`."),
			"extra":      optionalMap("Free-form notes. Ironic does not mask them."),

			"standalone_ports_supported": optionalBool("Whether members also work on their own, as booting from one needs. Ironic's default is true."),
		},
		Blocks: map[string]schema.Block{"timeouts": waitTimeouts(ctx)},
	}
}

func (m *portGroupModel) node(diags *diag.Diagnostics) string {
	return nonEmptyArgument(diags, "node_uuid", m.NodeUUID, parseRecordUUID)
}

func (m *portGroupModel) spec(diags *diag.Diagnostics) provision.RecordSpec {
	return provision.RecordSpec{
		Fields: ironic.Document{
			"name":    argument(diags, path.Root("name"), m.Name, ironic.ParseName),
			"address": argument(diags, path.Root("address"), m.Address, hardware.ParseMAC),
			"mode":    text(m.Mode),

			"standalone_ports_supported": flagField(m.StandalonePorts),
		},
		Maps: map[string]ironic.Document{
			"properties": document(diags, path.Root("properties"), m.Properties, settingValue),
			"extra":      document(diags, path.Root("extra"), m.Extra, jsonOrText),
		},
	}
}

func (m *portGroupModel) validate(diags *diag.Diagnostics) {
	m.node(diags)
	m.spec(diags)
}

func (m *portGroupModel) create(ctx context.Context, run *provision.Run) error {
	group, err := port.CreateGroup(ctx, run, m.node(lenient()), m.spec(lenient()))
	if err == nil {
		m.ID = types.StringValue(group.UUID)
	}
	return err
}

func (m *portGroupModel) update(ctx context.Context, run *provision.Run, prior *portGroupModel, configured bool) error {
	return port.UpdateGroup(ctx, run, text(m.ID), m.spec(lenient()), onlyIf(configured, prior.spec(lenient())))
}

func (m *portGroupModel) remove(ctx context.Context, run *provision.Run) error {
	return port.DeleteGroup(ctx, run, m.node(lenient()), text(m.ID))
}

// read updates what the configuration sets.
func (m *portGroupModel) read(ctx context.Context, client *ironic.Client, _ *planner.Planner) error {
	group, err := client.PortGroups().Get(ctx, text(m.ID))
	if err != nil {
		return err
	}
	m.NodeUUID = refreshText(m.NodeUUID, group.NodeUUID, parseRecordUUID)
	m.Name = refreshText(m.Name, group.Name, verbatim)
	m.Address = refreshText(m.Address, group.Address, hardware.ParseMAC)
	m.Mode = refreshText(m.Mode, group.Mode, verbatim)
	m.StandalonePorts = refreshBool(m.StandalonePorts, &group.StandalonePorts)
	m.Properties = refreshMap(m.Properties, group.Fields.Object("properties"), settingValue)
	m.Extra = refreshMap(m.Extra, group.Extra(), jsonOrText)
	return nil
}

func (m *portGroupModel) importFrom(ctx context.Context, client *ironic.Client, id string) error {
	group, err := client.PortGroups().Get(ctx, id)
	if err != nil {
		return err
	}
	m.ID = types.StringValue(group.UUID)
	m.NodeUUID, m.Name = convert.TextOrNull(group.NodeUUID), convert.TextOrNull(group.Name)
	m.Address, m.Mode = convert.TextOrNull(group.Address), convert.TextOrNull(group.Mode)
	m.Properties, m.Extra = stringMap(group.Fields.Object("properties")), stringMap(group.Extra())
	m.StandalonePorts = types.BoolValue(group.StandalonePorts)
	return nil
}

func (m *portGroupModel) label() string {
	return cmp.Or(text(m.Name), text(m.Address), text(m.ID), "port group of node "+text(m.NodeUUID))
}
