package provider

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// fleetList answers "terraform query" for a resource that a node's UUID identifies.
type fleetList struct {
	configured
	typeName, description string
	deployedOnly          bool
	// describe fills the blank state of each node, as an import does.
	describe func(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client, nodes []*ironic.Node, states []tfsdk.State)
}

var (
	_ list.ListResourceWithConfigure      = (*fleetList)(nil)
	_ list.ListResourceWithValidateConfig = (*fleetList)(nil)
)

func newNodeList(typeName string) func() list.ListResource {
	return func() list.ListResource {
		return &fleetList{
			typeName: typeName, describe: describeListedNodes,
			description: secondNameNote(typeName) + "The nodes that match every filter that is set, sorted by name.",
		}
	}
}

func newDeploymentList() list.ListResource {
	return &fleetList{
		typeName: "ironic_deployment", describe: describeListedDeployments, deployedOnly: true,
		description: "The deployments on the nodes that match every filter that is set, sorted by the node's name.",
	}
}

func (l *fleetList) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = l.typeName
}

func (l *fleetList) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	attributes := map[string]schema.Attribute{
		"maintenance": schema.BoolAttribute{Optional: true, MarkdownDescription: nodeMaintenanceFilter},
		"traits":      schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: nodeTraitsFilter},
	}
	for name, filter := range nodeTextFilters {
		attributes[name] = schema.StringAttribute{Optional: true, MarkdownDescription: filter.description, Validators: filter.validators}
	}
	resp.Schema = schema.Schema{MarkdownDescription: l.description + " Needs Terraform 1.14.", Attributes: attributes}
}

func (l *fleetList) ValidateListResourceConfig(ctx context.Context, req list.ValidateConfigRequest, resp *list.ValidateConfigResponse) {
	if config := listFilters(ctx, &resp.Diagnostics, req.Config); !resp.Diagnostics.HasError() {
		config.filter(&resp.Diagnostics)
	}
}

// listFilters decodes a list's config block, which may be left out.
func listFilters(ctx context.Context, diags *diag.Diagnostics, config tfsdk.Config) *nodeFilterModel[types.List] {
	filters := new(nodeFilterModel[types.List])
	if !config.Raw.IsNull() {
		diags.Append(config.Get(ctx, filters)...)
	}
	return filters
}

func (l *fleetList) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	results := l.results(ctx, &diags, req)
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
	} else if len(results) > 0 {
		// Terraform stops reading at the limit, so warnings ride on a result.
		results[0].Diagnostics = diags
		stream.Results = slices.Values(results)
	}
}

func (l *fleetList) results(ctx context.Context, diags *diag.Diagnostics, req list.ListRequest) []list.ListResult {
	filters := listFilters(ctx, diags, req.Config)
	if diags.HasError() || !l.requireKnown(diags) {
		return nil
	}
	ctx, client, cancel := l.forRefresh(ctx)
	defer cancel()

	nodes := slices.DeleteFunc(filters.find(ctx, diags, client), func(node *ironic.Node) bool { return l.deployedOnly && !node.State.Deployed() })
	if diags.HasError() || len(nodes) == 0 {
		return nil
	}
	if req.Limit > 0 && int64(len(nodes)) > req.Limit {
		diags.AddWarning("List of "+l.typeName+" is cut short",
			fmt.Sprintf("%d hosts match, but the limit is %d. Raise limit in the list block to get them all.", len(nodes), req.Limit))
		nodes = nodes[:req.Limit]
	}

	results, states := make([]list.ListResult, len(nodes)), make([]tfsdk.State, len(nodes))
	for i, node := range nodes {
		results[i] = req.NewListResult(ctx)
		results[i].DisplayName = node.Label()
		setIdentity(ctx, diags, results[i].Identity, types.StringValue(node.UUID))
		states[i] = tfsdk.State(*results[i].Resource)
	}
	if req.IncludeResource {
		l.describe(ctx, diags, client, nodes, states)
		for i, state := range states {
			results[i].Resource.Raw = state.Raw
		}
	}
	return results
}

func describeListedNodes(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client, nodes []*ironic.Node, states []tfsdk.State) {
	// One listing, since a request for each node of a large fleet would outlast the deadline.
	ports, err := client.Ports().List(ctx, url.Values{})
	if report(diags, "Could not list the ports", "", err); err != nil {
		return
	}
	portsOf := map[string][]*ironic.Port{}
	for _, port := range ports {
		portsOf[port.NodeUUID] = append(portsOf[port.NodeUUID], port)
	}
	for i, node := range nodes {
		model := blankModel[nodeModel](ctx, diags, &states[i], node.UUID)
		model.describe(ctx, diags, node, portsOf[node.UUID])
		diags.Append(states[i].Set(ctx, model)...)
	}
}

func describeListedDeployments(ctx context.Context, diags *diag.Diagnostics, _ *ironic.Client, nodes []*ironic.Node, states []tfsdk.State) {
	for i, node := range nodes {
		model := blankModel[deploymentModel](ctx, diags, &states[i], node.UUID)
		model.describe(diags, node)
		diags.Append(states[i].Set(ctx, model)...)
	}
}
