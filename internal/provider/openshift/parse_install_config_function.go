package openshift

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

type parseInstallConfigFunction struct{}

func newParseInstallConfigFunction() function.Function { return parseInstallConfigFunction{} }

func (parseInstallConfigFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "parse_install_config"
}

func (parseInstallConfigFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	result := map[string]attr.Type{
		"bootstrap_addresses":       types.ListType{ElemType: types.StringType},
		"cluster_provisioning_ip":   types.StringType,
		"provisioning_network":      types.StringType,
		"provisioning_network_cidr": types.StringType,
		"provisioning_dhcp_range":   types.StringType,
		"bootstrap_os_image":        types.StringType,
		"cluster_os_image":          types.StringType,
	}
	for name, attribute := range hostsConfigAttribute().Attributes {
		result[name] = attribute.GetType()
	}
	resp.Definition = function.Definition{
		Summary: "Read an OpenShift install-config",
		MarkdownDescription: "Returns a cluster's names, networks and hosts, with the installer's defaults and its choice of masters. " +
			"It never returns the pull secret. An error names the path of each bad field.",
		Parameters: []function.Parameter{function.StringParameter{
			Name: "yaml",
			MarkdownDescription: "The content of an `install-config.yaml` for the platform `baremetal` or `openstack`. At most 4 MiB, " +
				"5,000 hosts and 64 levels deep; with its aliases written out, at most 500,000 values and 16 MiB.",
		}},
		Return: function.ObjectReturn{AttributeTypes: result},
	}
}

func (parseInstallConfigFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var document string
	if resp.Error = req.Arguments.Get(ctx, &document); resp.Error != nil {
		return
	}
	config, err := cluster.ParseInstallConfig(document)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, encodeInstallConfig(config))
}
