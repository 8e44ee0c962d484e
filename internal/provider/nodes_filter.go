package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// nodeFilterModel holds the filters of data.ironic_nodes and of the lists.
// The type of traits varies, because a list's schema cannot hold a set.
type nodeFilterModel[Traits interface{ Elements() []attr.Value }] struct {
	ProvisionState types.String `tfsdk:"provision_state"`
	ResourceClass  types.String `tfsdk:"resource_class"`
	Driver         types.String `tfsdk:"driver"`
	Owner          types.String `tfsdk:"owner"`
	ConductorGroup types.String `tfsdk:"conductor_group"`
	Maintenance    types.Bool   `tfsdk:"maintenance"`
	Traits         Traits       `tfsdk:"traits"`
}

const (
	nodeMaintenanceFilter = "Only nodes that are, or are not, in maintenance."
	nodeTraitsFilter      = "Only nodes that have all of these traits."
)

var nodeTextFilters = map[string]struct {
	description string
	validators  []validator.String
}{
	"provision_state": {description: "Only nodes in this state, such as `available` or `active`."},
	"resource_class":  {description: "Only nodes of this resource class."},
	"driver":          {description: "Only nodes of this hardware type."},
	"owner":           {description: "Only nodes that this project owns."},
	"conductor_group": {"Only nodes in this conductor group.", []validator.String{parses("conductor group", ironic.ParseConductorGroup)}},
}

func (m *nodeFilterModel[Traits]) filter(diags *diag.Diagnostics) ironic.NodeFilter {
	return ironic.NodeFilter{
		State: lowered(m.ProvisionState), Driver: lowered(m.Driver),
		ResourceClass: text(m.ResourceClass), Owner: text(m.Owner), Maintenance: convert.KnownBool(m.Maintenance),
		ConductorGroup: argument(diags, path.Root("conductor_group"), m.ConductorGroup, ironic.ParseConductorGroup),
		Traits:         members(diags, path.Root("traits"), m.Traits.Elements(), ironic.ParseTrait),
	}
}

func (m *nodeFilterModel[Traits]) find(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) []*ironic.Node {
	filter := m.filter(diags)
	if diags.HasError() {
		return nil
	}
	nodes, err := client.FindNodes(ctx, filter)
	report(diags, "Could not list the nodes", "", err)
	return nodes
}
