package provider

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// nodeFactsModel is a node as both node data sources show it.
type nodeFactsModel struct {
	ID                types.String `tfsdk:"id"`
	UUID              types.String `tfsdk:"uuid"`
	Name              types.String `tfsdk:"name"`
	Description       types.String `tfsdk:"description"`
	Driver            types.String `tfsdk:"driver"`
	ResourceClass     types.String `tfsdk:"resource_class"`
	Owner             types.String `tfsdk:"owner"`
	Lessee            types.String `tfsdk:"lessee"`
	ConductorGroup    types.String `tfsdk:"conductor_group"`
	ProvisionState    types.String `tfsdk:"provision_state"`
	PowerState        types.String `tfsdk:"power_state"`
	LastError         types.String `tfsdk:"last_error"`
	Maintenance       types.Bool   `tfsdk:"maintenance"`
	MaintenanceReason types.String `tfsdk:"maintenance_reason"`
	Fault             types.String `tfsdk:"fault"`
	Protected         types.Bool   `tfsdk:"protected"`
	InstanceUUID      types.String `tfsdk:"instance_uuid"`
	AllocationUUID    types.String `tfsdk:"allocation_uuid"`
	Traits            types.Set    `tfsdk:"traits"`

	DriverInfo   map[string]string `tfsdk:"driver_info"`
	Properties   map[string]string `tfsdk:"properties"`
	InstanceInfo map[string]string `tfsdk:"instance_info"`
	Extra        map[string]string `tfsdk:"extra"`
}

func nodeFactsAttributes() map[string]schema.Attribute {
	shownMap := func(description string) schema.MapAttribute {
		return schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: description + " Objects and lists are JSON. Keys that hold a secret are left out.",
		}
	}
	return map[string]schema.Attribute{
		"id":                 dataString("UUID of the node."),
		"uuid":               dataString("UUID of the node."),
		"name":               dataString("Name of the node, or null."),
		"description":        dataString("A description for people."),
		"driver":             dataString("Hardware type, such as `redfish`."),
		"resource_class":     dataString("The class that allocations ask for."),
		"owner":              dataString("The project that owns the node."),
		"lessee":             dataString("The project that leases the node. Null before API version 1.65."),
		"conductor_group":    dataString("The group of conductors that serves the node."),
		"provision_state":    dataString("Such as `available` or `active`."),
		"power_state":        dataString("`power on`, `power off`, or null if Ironic does not know."),
		"last_error":         dataString("Why the last operation failed."),
		"maintenance":        dataBool("Whether the node is in maintenance."),
		"maintenance_reason": dataString("Why the node is in maintenance."),
		"fault":              dataString("The fault for which Ironic itself began the maintenance."),
		"protected":          dataBool("Whether Ironic refuses to undeploy or rebuild the host."),
		"instance_uuid":      dataString("UUID of the instance on the node."),
		"allocation_uuid":    dataString("UUID of the allocation that holds the node."),
		"traits":             dataStringSet("All of the node's traits."),
		"driver_info":        shownMap("How Ironic reaches the BMC."),
		"properties":         shownMap("The description of the hardware."),
		"instance_info":      shownMap("What is deployed."),
		"extra":              shownMap("Free-form notes."),
	}
}

func encodeNodeFacts(node *ironic.Node) nodeFactsModel {
	field := func(name string) types.String { return convert.TextOrNull(node.Fields.Text(name)) }
	return nodeFactsModel{
		ID: field("uuid"), UUID: field("uuid"), Name: field("name"), Description: field("description"), Driver: field("driver"),
		ResourceClass: field("resource_class"), Owner: field("owner"), Lessee: field("lessee"), ConductorGroup: field("conductor_group"),
		ProvisionState: field("provision_state"), PowerState: field("power_state"), LastError: field("last_error"),
		Maintenance: types.BoolValue(node.Maintenance), MaintenanceReason: field("maintenance_reason"), Fault: field("fault"),
		Protected: types.BoolValue(node.Protected), InstanceUUID: field("instance_uuid"), AllocationUUID: field("allocation_uuid"),
		Traits:     types.SetValueMust(types.StringType, stringValues(node.Traits)),
		DriverInfo: disclosedMap(node.DriverInfo()), Properties: disclosedMap(node.Properties()),
		InstanceInfo: disclosedMap(node.InstanceInfo()), Extra: disclosedMap(node.Extra()),
	}
}

// disclosedMap encodes a map without secrets and without the provider's own notes.
func disclosedMap(stored ironic.Document) map[string]string {
	shown := map[string]string{}
	for key, value := range without(stored, marker.Keys...).WithoutSecrets() {
		shown[key] = ironic.Text(value)
	}
	return shown
}

func newNodeDataSource() datasource.DataSource {
	attributes := nodeFactsAttributes()
	maps.Copy(attributes, map[string]schema.Attribute{
		"uuid": schema.StringAttribute{
			Optional: true, Computed: true, MarkdownDescription: "UUID of the node. Set this or `name`.",
			Validators: []validator.String{parses("node UUID", ironic.ParseID)},
		},
		"name": schema.StringAttribute{
			Optional: true, Computed: true, MarkdownDescription: "Name of the node. Set this or `uuid`.",
			Validators: []validator.String{parses("node name", ironic.ParseName)},
		},
	})
	return &ironicDataSource[nodeFactsModel]{name: "ironic_node", read: (*nodeFactsModel).read, schema: schema.Schema{
		MarkdownDescription: "One node, by UUID or name, whoever enrolled it. Text that is unset in Ironic is null.",
		Attributes:          attributes,
	}}
}

func (m *nodeFactsModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	uuid, name := argument(diags, path.Root("uuid"), m.UUID, ironic.ParseID), argument(diags, path.Root("name"), m.Name, ironic.ParseName)
	if !diags.HasError() && (uuid == "") == (name == "") {
		invalid(diags, path.Root("uuid"), errors.New("set exactly one of uuid and name"))
	}
	if diags.HasError() {
		return
	}
	node, err := client.RefreshNode(ctx, uuid+name)
	if err != nil {
		report(diags, "Could not read the node", uuid+name, err)
		return
	}
	// A plan has already promised the argument in the user's spelling.
	found := encodeNodeFacts(node)
	if uuid != "" {
		found.UUID = m.UUID
	} else {
		found.Name = m.Name
	}
	*m = found
}
