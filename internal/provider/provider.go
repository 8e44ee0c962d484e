// Package provider is the Terraform glue: it decodes configurations, calls the
// domain packages and encodes the results. Only it and the packages below it use the framework.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/metalseed/terraform-provider-ironic/internal/provider/openshift"
)

type ironicProvider struct {
	version      string
	surroundings Surroundings
}

var (
	_ provider.ProviderWithActions       = ironicProvider{}
	_ provider.ProviderWithFunctions     = ironicProvider{}
	_ provider.ProviderWithListResources = ironicProvider{}
)

// New returns the constructor that the plugin server takes.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return ironicProvider{version: version} }
}

func (p ironicProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "ironic", p.version
}

// Configure makes no network call: Ironic may not exist until the middle of the apply.
func (p ironicProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var config providerModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	configured := config.services(&resp.Diagnostics, p.version, p.surroundings, req.Config.Raw.IsFullyKnown())
	resp.ResourceData, resp.DataSourceData = configured, configured
	resp.ActionData, resp.ListResourceData = configured, configured
}

func (ironicProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		newNodeResource("ironic_node"),
		newNodeResource("ironic_node_v1"),
		newRecordResource[portModel]("ironic_port", "port"),
		newRecordResource[portModel]("ironic_port_v1", "port"),
		newRecordResource[portGroupModel]("ironic_port_group", "port group"),
		newRecordResource[stepListModel[runbookKind]]("ironic_runbook", "runbook"),
		newRecordResource[stepListModel[templateKind]]("ironic_deploy_template", "deploy template"),
		newAllocationResource("ironic_allocation"),
		newAllocationResource("ironic_allocation_v1"),
		newDeploymentResource,
		newImageCacheResource,
	}
}

func (ironicProvider) Functions(context.Context) []func() function.Function {
	return openshift.Functions()
}

func (ironicProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{newCleanAction, newInspectAction, newPowerAction, newRescueAction, newServiceAction, newUnrescueAction}
}

func (ironicProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{
		newNodeList("ironic_node"),
		newNodeList("ironic_node_v1"),
		newDeploymentList,
	}
}
