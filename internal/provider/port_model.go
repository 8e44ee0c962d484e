package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

type portModel struct {
	recordFields
	NodeUUID            types.String `tfsdk:"node_uuid"`
	Address             types.String `tfsdk:"address"`
	PortGroupUUID       types.String `tfsdk:"port_group_uuid"`
	LocalLinkConnection types.Map    `tfsdk:"local_link_connection"`
	PXEEnabled          types.Bool   `tfsdk:"pxe_enabled"`
	PhysicalNetwork     types.String `tfsdk:"physical_network"`
	Extra               types.Map    `tfsdk:"extra"`
	IsSmartNIC          types.Bool   `tfsdk:"is_smart_nic"`
}

func (*portModel) schema(ctx context.Context, typeName string) schema.Schema {
	return schema.Schema{
		Version: stateVersion,
		MarkdownDescription: secondNameNote(typeName) + "A network interface of a node. A port with the same address on the same node, " +
			"such as one that inspection made, is taken over. Where the node's state forbids a change, the provider puts the node " +
			"in maintenance for that moment; it never cleans or reboots the host.",
		Attributes: map[string]schema.Attribute{
			"id":              stableString("The port's UUID."),
			"node_uuid":       parentNodeAttribute(),
			"address":         schema.StringAttribute{Required: true, MarkdownDescription: "MAC address, in any letter case, with colons or dashes."},
			"port_group_uuid": optionalString("UUID of a port group of the same node."),
			"local_link_connection": optionalMap("Where the port is plugged in: `switch_id` and `port_id`, " +
				"and optionally `switch_info`, `hostname` and `network_type`."),
			"pxe_enabled":      optionalBool("Whether the host may boot from this port. Ironic's default is true."),
			"physical_network": optionalString("The physical network that the port is on.", stringvalidator.UTF8LengthAtMost(64)),
			"extra":            optionalMap("Free-form notes. Ironic does not mask them."),
			"is_smart_nic":     optionalBool("Whether this is a Smart NIC, which needs `port_id` and `hostname` in `local_link_connection`. Needs API 1.53."),
		},
		Blocks: map[string]schema.Block{"timeouts": waitTimeouts(ctx)},
	}
}

// localLinkValue spells a switch's address as Ironic stores it.
func localLinkValue(key, text string) (any, error) {
	text = usertext.Trim(text)
	if key != "switch_id" {
		return text, nil
	}
	if mac, err := hardware.ParseMAC(text); err == nil {
		return mac, nil
	}
	const datapathDigits = 16
	id := strings.ToLower(text)
	if len(id) != datapathDigits || slices.ContainsFunc([]rune(id), func(r rune) bool { return !strings.ContainsRune("0123456789abcdef", r) }) {
		return nil, fmt.Errorf("%.80q is neither a MAC address nor an OpenFlow datapath ID of 16 hex digits", text)
	}
	return id, nil
}

func (m *portModel) node(diags *diag.Diagnostics) string {
	return nonEmptyArgument(diags, "node_uuid", m.NodeUUID, parseRecordUUID)
}

func (m *portModel) spec(diags *diag.Diagnostics) provision.RecordSpec {
	return provision.RecordSpec{
		Fields: ironic.Document{
			"address":          nonEmptyArgument(diags, "address", m.Address, hardware.ParseMAC),
			"portgroup_uuid":   argument(diags, path.Root("port_group_uuid"), m.PortGroupUUID, parseRecordUUID),
			"physical_network": text(m.PhysicalNetwork),
			"pxe_enabled":      flagField(m.PXEEnabled),
			"is_smartnic":      flagField(m.IsSmartNIC),
		},
		Maps: map[string]ironic.Document{
			"local_link_connection": document(diags, path.Root("local_link_connection"), m.LocalLinkConnection, localLinkValue),
			"extra":                 document(diags, path.Root("extra"), m.Extra, jsonOrText),
		},
	}
}

func (m *portModel) validate(diags *diag.Diagnostics) {
	m.node(diags)
	m.spec(diags)
}

func (m *portModel) create(ctx context.Context, run *provision.Run) error {
	port, err := port.Create(ctx, run, m.node(lenient()), m.spec(lenient()))
	if err == nil {
		m.ID = types.StringValue(port.UUID)
	}
	return err
}

func (m *portModel) update(ctx context.Context, run *provision.Run, prior *portModel, configured bool) error {
	return port.Update(ctx, run, text(m.ID), m.spec(lenient()), onlyIf(configured, prior.spec(lenient())))
}

func (m *portModel) remove(ctx context.Context, run *provision.Run) error {
	return port.Delete(ctx, run, m.node(lenient()), text(m.ID))
}

// read updates what the configuration sets.
func (m *portModel) read(ctx context.Context, client *ironic.Client, _ *planner.Planner) error {
	port, err := client.RefreshPort(ctx, text(m.ID), text(m.NodeUUID))
	if err != nil {
		return err
	}
	m.NodeUUID = refreshText(m.NodeUUID, port.NodeUUID, parseRecordUUID)
	m.Address = refreshText(m.Address, port.Address, hardware.ParseMAC)
	m.PortGroupUUID = refreshText(m.PortGroupUUID, port.PortGroupUUID, parseRecordUUID)
	m.PhysicalNetwork = refreshText(m.PhysicalNetwork, port.PhysicalNetwork, verbatim)
	m.PXEEnabled = refreshBool(m.PXEEnabled, &port.PXEEnabled)
	m.IsSmartNIC = refreshBool(m.IsSmartNIC, &port.IsSmartNIC)
	m.LocalLinkConnection = refreshMap(m.LocalLinkConnection, port.Fields.Object("local_link_connection"), localLinkValue)
	m.Extra = refreshMap(m.Extra, port.Extra(), jsonOrText)
	return nil
}

func (m *portModel) importFrom(ctx context.Context, client *ironic.Client, id string) error {
	find := client.Ports().Get
	if mac, err := hardware.ParseMAC(id); err == nil {
		id, find = mac, client.PortByMAC
	}
	port, err := find(ctx, id)
	if err != nil {
		return err
	}
	m.ID = types.StringValue(port.UUID)
	m.NodeUUID, m.Address = convert.TextOrNull(port.NodeUUID), convert.TextOrNull(port.Address)
	m.PortGroupUUID, m.PhysicalNetwork = convert.TextOrNull(port.PortGroupUUID), convert.TextOrNull(port.PhysicalNetwork)
	m.LocalLinkConnection, m.Extra = stringMap(port.Fields.Object("local_link_connection")), stringMap(port.Extra())
	m.PXEEnabled = types.BoolValue(port.PXEEnabled)
	if port.IsSmartNIC {
		m.IsSmartNIC = types.BoolValue(true)
	}
	return nil
}

func (m *portModel) label() string { return text(m.Address) }
