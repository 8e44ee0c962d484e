package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// This file has the data sources for the lists that Ironic keeps about one node.

// nodeListFields are the attributes that they share.
type nodeListFields struct {
	ID       types.String `tfsdk:"id"`
	NodeUUID types.String `tfsdk:"node_uuid"`
}

func nodeListSchema(description string, own map[string]schema.Attribute) schema.Schema {
	own["id"], own["node_uuid"] = dataString("UUID of the node."), dataNodeArgument()
	return schema.Schema{MarkdownDescription: description, Attributes: own}
}

// readNodeList sets the ID, and returns one of the node's lists.
func readNodeList[T any](ctx context.Context, diags *diag.Diagnostics, client *ironic.Client, f *nodeListFields, list func(context.Context, string) ([]T, error)) (items []T) {
	id := nonEmptyArgument(diags, "node_uuid", f.NodeUUID, ironic.ParseID)
	if diags.HasError() {
		return nil
	}
	node, err := client.Nodes().Get(ctx, id)
	if err == nil {
		f.ID = types.StringValue(node.UUID)
		items, err = list(ctx, node.UUID)
	}
	report(diags, "Could not read the node's records", id, err)
	return items
}

type historyModel struct {
	nodeListFields
	Events []eventModel `tfsdk:"events"`
}

type eventModel struct {
	CreatedAt string       `tfsdk:"created_at"`
	Severity  string       `tfsdk:"severity"`
	Type      types.String `tfsdk:"event_type"`
	Event     string       `tfsdk:"event"`
	Conductor types.String `tfsdk:"conductor"`
	User      types.String `tfsdk:"user"`
}

func newHistoryDataSource() datasource.DataSource {
	return &ironicDataSource[historyModel]{name: "ironic_node_history", read: (*historyModel).read, schema: nodeListSchema(
		"What Ironic has recorded about a node, including the failures that `last_error` no longer shows. It is empty where Ironic's history is turned off. Needs API 1.78.",
		map[string]schema.Attribute{"events": dataObjects("Events, oldest first.", map[string]schema.Attribute{
			"created_at": dataString("When it happened."),
			"severity":   dataString("`ERROR` or `INFO`."),
			"event_type": dataString("The kind of work, such as `cleaning`."),
			"event":      dataString("The whole text. A password in a step that it quotes is masked."),
			"conductor":  dataString("The conductor that recorded it."),
			"user":       dataString("Who asked for the work, if Ironic knows."),
		})})}
}

func (m *historyModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	m.Events = convert.List(readNodeList(ctx, diags, client, &m.nodeListFields, client.HistoryOf), func(event ironic.Event) eventModel {
		return eventModel{
			CreatedAt: event.CreatedAt, Severity: event.Severity, Type: convert.TextOrNull(event.Type), Event: event.Text,
			Conductor: convert.TextOrNull(event.Conductor), User: convert.TextOrNull(event.User),
		}
	})
}

type biosSettingsModel struct {
	nodeListFields
	Settings map[string]string         `tfsdk:"settings"`
	Registry map[string]biosRulesModel `tfsdk:"registry"`
}

type biosRulesModel struct {
	Type            string   `tfsdk:"attribute_type"`
	AllowableValues []string `tfsdk:"allowable_values"`
	LowerBound      *int64   `tfsdk:"lower_bound"`
	UpperBound      *int64   `tfsdk:"upper_bound"`
	ReadOnly        *bool    `tfsdk:"read_only"`
}

func newBIOSSettingsDataSource() datasource.DataSource {
	return &ironicDataSource[biosSettingsModel]{name: "ironic_bios_settings", read: (*biosSettingsModel).read, schema: nodeListSchema(
		"A host's BIOS settings, as Ironic read them when it last verified, cleaned or serviced the host. Passwords are left out. Needs API 1.74.",
		map[string]schema.Attribute{
			"settings": schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Values by name."},
			"registry": schema.MapNestedAttribute{
				Computed: true, MarkdownDescription: "What each setting takes, by name, where the BMC says so.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"attribute_type":   dataString("Such as `Enumeration`, `Integer` or `Boolean`."),
					"allowable_values": dataStringSet("The values of an enumeration."),
					"lower_bound":      dataNumber("The least value of a number."),
					"upper_bound":      dataNumber("The greatest value of a number."),
					"read_only":        dataBool("Whether it cannot be set."),
				}},
			},
		})}
}

func (m *biosSettingsModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	m.Settings, m.Registry = map[string]string{}, map[string]biosRulesModel{}
	for _, setting := range readNodeList(ctx, diags, client, &m.nodeListFields, client.BIOSSettingsOf) {
		if setting.IsSecret() {
			continue
		}
		if m.Settings[setting.Name] = setting.Value; setting.Type != "" {
			m.Registry[setting.Name] = biosRulesModel{
				Type: setting.Type, AllowableValues: slices.Compact(slices.Sorted(slices.Values(setting.AllowableValues))),
				LowerBound: setting.LowerBound, UpperBound: setting.UpperBound, ReadOnly: setting.ReadOnly,
			}
		}
	}
}

type firmwareListModel struct {
	nodeListFields
	Components map[string]componentModel `tfsdk:"components"`
}

type componentModel struct {
	InitialVersion     types.String `tfsdk:"initial_version"`
	CurrentVersion     types.String `tfsdk:"current_version"`
	LastVersionFlashed types.String `tfsdk:"last_version_flashed"`
}

func newFirmwareDataSource() datasource.DataSource {
	return &ironicDataSource[firmwareListModel]{name: "ironic_firmware", read: (*firmwareListModel).read, schema: nodeListSchema(
		"A host's firmware versions, as Ironic read them when it last verified, cleaned or serviced the host. Needs API 1.86.",
		map[string]schema.Attribute{"components": schema.MapNestedAttribute{
			Computed: true, MarkdownDescription: "Versions by component, such as `bios` and `bmc`.",
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"initial_version":      dataString("The version that Ironic first saw."),
				"current_version":      dataString("The version that Ironic last saw."),
				"last_version_flashed": dataString("The version after its last change. Null if it never changed."),
			}},
		}})}
}

func (m *firmwareListModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	m.Components = map[string]componentModel{}
	for _, part := range readNodeList(ctx, diags, client, &m.nodeListFields, client.FirmwareOf) {
		m.Components[part.Component] = componentModel{
			InitialVersion: convert.TextOrNull(part.InitialVersion), CurrentVersion: convert.TextOrNull(part.CurrentVersion), LastVersionFlashed: convert.TextOrNull(part.LastVersionFlashed),
		}
	}
}
