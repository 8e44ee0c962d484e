package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

type nodeSearchModel struct {
	nodeFilterModel[types.Set]
	IDs   []string         `tfsdk:"ids"`
	Nodes []nodeFactsModel `tfsdk:"nodes"`
}

func newNodesDataSource() datasource.DataSource {
	attributes := map[string]schema.Attribute{
		"maintenance": schema.BoolAttribute{Optional: true, MarkdownDescription: nodeMaintenanceFilter},
		"traits":      schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: nodeTraitsFilter},
		"ids":         schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "UUIDs, in the order of `nodes`."},
		"nodes":       dataObjects("The nodes, sorted by name and then by UUID.", nodeFactsAttributes()),
	}
	for name, filter := range nodeTextFilters {
		attributes[name] = schema.StringAttribute{Optional: true, MarkdownDescription: filter.description, Validators: filter.validators}
	}
	return &ironicDataSource[nodeSearchModel]{name: "ironic_nodes", read: (*nodeSearchModel).read, schema: schema.Schema{
		MarkdownDescription: "The nodes that match every filter that is set, however many pages Ironic needs for them. " +
			"The result follows Ironic: a node leaves `provision_state = \"available\"` once it is deployed, " +
			"so a deployment whose `for_each` or `node_uuid` comes from such a filter is undeployed by the next apply. " +
			"Choose hosts with `ironic_allocation` instead.",
		Attributes: attributes,
	}}
}

func (m *nodeSearchModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	nodes := m.find(ctx, diags, client)
	m.IDs, m.Nodes = convert.List(nodes, func(node *ironic.Node) string { return node.UUID }), convert.List(nodes, encodeNodeFacts)
}
