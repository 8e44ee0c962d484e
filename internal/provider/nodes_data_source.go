package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

type nodeSearchModel struct {
	ProvisionState types.String     `tfsdk:"provision_state"`
	ResourceClass  types.String     `tfsdk:"resource_class"`
	Driver         types.String     `tfsdk:"driver"`
	Owner          types.String     `tfsdk:"owner"`
	ConductorGroup types.String     `tfsdk:"conductor_group"`
	Maintenance    types.Bool       `tfsdk:"maintenance"`
	Traits         types.Set        `tfsdk:"traits"`
	IDs            []string         `tfsdk:"ids"`
	Nodes          []nodeFactsModel `tfsdk:"nodes"`
}

func newNodesDataSource() datasource.DataSource {
	filter := func(description string, validators ...validator.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
	}
	return &ironicDataSource[nodeSearchModel]{name: "ironic_nodes", read: (*nodeSearchModel).read, schema: schema.Schema{
		MarkdownDescription: "The nodes that match every filter that is set, however many pages Ironic needs for them. " +
			"The result follows Ironic: a node leaves `provision_state = \"available\"` once it is deployed, " +
			"so a deployment whose `for_each` or `node_uuid` comes from such a filter is undeployed by the next apply. " +
			"Choose hosts with `ironic_allocation` instead.",
		Attributes: map[string]schema.Attribute{
			"provision_state": filter("Only nodes in this state, such as `available`."),
			"resource_class":  filter("Only nodes of this resource class."),
			"driver":          filter("Only nodes of this hardware type."),
			"owner":           filter("Only nodes that this project owns."),
			"conductor_group": filter("Only nodes in this conductor group.", parses("conductor group", ironic.ParseConductorGroup)),
			"maintenance":     schema.BoolAttribute{Optional: true, MarkdownDescription: "Only nodes that are, or are not, in maintenance."},
			"traits":          schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Only nodes that have all of these traits."},
			"ids":             schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "UUIDs, in the order of `nodes`."},
			"nodes":           dataObjects("The nodes, sorted by name and then by UUID.", nodeFactsAttributes()),
		},
	}}
}

func (m *nodeSearchModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	filter := ironic.NodeFilter{
		State: strings.ToLower(text(m.ProvisionState)), Driver: strings.ToLower(text(m.Driver)),
		ResourceClass: text(m.ResourceClass), Owner: text(m.Owner), Maintenance: knownBool(m.Maintenance),
		ConductorGroup: argument(diags, path.Root("conductor_group"), m.ConductorGroup, ironic.ParseConductorGroup),
		Traits:         members(diags, path.Root("traits"), m.Traits.Elements(), ironic.ParseTrait),
	}
	if diags.HasError() {
		return
	}
	nodes, err := client.FindNodes(ctx, filter)
	report(diags, "Could not list the nodes", "", err)
	m.IDs, m.Nodes = dataList(nodes, func(node *ironic.Node) string { return node.UUID }), dataList(nodes, encodeNodeFacts)
}
