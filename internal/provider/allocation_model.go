package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
)

type allocationModel struct {
	recordFields
	Name           types.String `tfsdk:"name"`
	ResourceClass  types.String `tfsdk:"resource_class"`
	CandidateNodes types.List   `tfsdk:"candidate_nodes"`
	Traits         types.List   `tfsdk:"traits"`
	Extra          types.Map    `tfsdk:"extra"`
	NodeUUID       types.String `tfsdk:"node_uuid"`
	State          types.String `tfsdk:"state"`
	LastError      types.String `tfsdk:"last_error"`
}

func (*allocationModel) schema(ctx context.Context, typeName string) schema.Schema {
	const createOnly = " It counts at create only: a change keeps the node."
	return schema.Schema{
		Version: stateVersion,
		MarkdownDescription: secondNameNote(typeName) + "Reserves an available node, and waits for one that is still cleaning. " +
			"The allocation keeps its node when the deployment on it is replaced. Destroying it never undeploys a host.",
		Attributes: map[string]schema.Attribute{
			"id":   stableString("The allocation's UUID."),
			"name": optionalString("A unique name. Ironic prefers a node of the same name."),
			"resource_class": schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "The resource class that the node must have." + createOnly,
				Validators:          []validator.String{stringvalidator.UTF8LengthAtMost(80)},
			},
			"candidate_nodes": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "UUIDs or names of the nodes to choose from. Unset or empty means all." + createOnly,
			},
			"traits": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "The traits that the node must have." + createOnly,
				Validators:          []validator.List{listvalidator.SizeAtMost(50)},
			},
			"extra":      optionalMap("Free-form notes. Ironic does not mask them."),
			"node_uuid":  stableString("UUID of the reserved node."),
			"state":      stableString("`active`; or `error` after an undeploy that did not finish, until the next apply reserves the same node again."),
			"last_error": stableString("Ironic's reason for the state `error`."),
		},
		Blocks: map[string]schema.Block{"timeouts": waitTimeouts(ctx)},
	}
}

func (m *allocationModel) spec(diags *diag.Diagnostics) allocation.Spec {
	return allocation.Spec{
		Name:          argument(diags, path.Root("name"), m.Name, ironic.ParseName),
		Extra:         document(diags, path.Root("extra"), m.Extra, extraValue),
		ResourceClass: nonEmptyArgument(diags, "resource_class", m.ResourceClass, verbatim),
		Candidates:    members(diags, path.Root("candidate_nodes"), m.CandidateNodes.Elements(), ironic.ParseID),
		Traits:        members(diags, path.Root("traits"), m.Traits.Elements(), ironic.ParseTrait),
	}
}

// refresh leaves alone what counts at create only. It also keeps the node of an
// allocation that has lost it, since another node_uuid would reimage a host.
func (m *allocationModel) refresh(allocation *ironic.Allocation) {
	m.createdAt = allocation.Fields.Text("created_at")
	m.Name = refreshText(m.Name, allocation.Name, verbatim)
	m.Extra = refreshMap(m.Extra, allocation.Extra(), extraValue)
	m.NodeUUID = convert.TextOrNull(cmp.Or(allocation.NodeUUID, text(m.NodeUUID)))
	m.State, m.LastError = convert.TextOrNull(string(allocation.State)), convert.TextOrNull(allocation.LastError)
}

// describe fills a blank model for an import.
func (m *allocationModel) describe(allocation *ironic.Allocation) {
	m.Name, m.ResourceClass = convert.TextOrNull(allocation.Name), convert.TextOrNull(allocation.ResourceClass)
	m.Extra = stringMap(without(allocation.Extra(), marker.Key))
	if len(allocation.CandidateNodes) > 0 {
		m.CandidateNodes = types.ListValueMust(types.StringType, stringValues(allocation.CandidateNodes))
	}
	if len(allocation.Traits) > 0 {
		m.Traits = types.ListValueMust(types.StringType, stringValues(allocation.Traits))
	}
	m.refresh(allocation)
}

// lostItsNode reports whether the allocation had a node, and holds none now.
func (m *allocationModel) lostItsNode() bool {
	return text(m.NodeUUID) != "" && text(m.State) != string(ironic.AllocationActive)
}

func (m *allocationModel) label() string {
	return cmp.Or(text(m.Name), text(m.ID), "allocation of class "+text(m.ResourceClass))
}
