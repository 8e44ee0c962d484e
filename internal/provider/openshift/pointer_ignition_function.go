package openshift

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

type pointerIgnitionFunction struct{}

type pointerHostModel struct {
	Name          types.String `tfsdk:"name"`
	NetworkConfig types.String `tfsdk:"network_config"`
}

func newPointerIgnitionFunction() function.Function { return pointerIgnitionFunction{} }

func (pointerIgnitionFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "pointer_ignition"
}

func (pointerIgnitionFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Make the Ignition config that fetches a host's real one",
		MarkdownDescription: "Returns an Ignition 3.2.0 config, ready for a deployment's `user_data`, that merges " +
			"`https://API_VIP:22623/config/ROLE` and trusts the cluster's CA.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "api_vip", MarkdownDescription: "The cluster's first API VIP, IPv4 or IPv6."},
			function.StringParameter{Name: "role", MarkdownDescription: "A machine config pool, such as `master` or `worker`."},
			function.StringParameter{
				Name:                "ca_pem",
				MarkdownDescription: "The cluster's root CA: one certificate or more in PEM form, at most 1 MiB. A private key is refused.",
			},
		},
		VariadicParameter: function.ObjectParameter{
			Name: "host", AttributeTypes: map[string]attr.Type{"name": types.StringType, "network_config": types.StringType},
			MarkdownDescription: "At most one host of `parse_install_config`. The config then sets its name, and has `nmstate.service` " +
				"apply its `network_config`, which may be null. The first boot still needs DHCP, to fetch the real config.",
		},
		Return: function.StringReturn{},
	}
}

func (pointerIgnitionFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	vip, role, ca := cluster.Text{Path: "api_vip"}, cluster.Text{Path: "role"}, cluster.Text{Path: "ca_pem"}
	var hosts []pointerHostModel
	if resp.Error = req.Arguments.Get(ctx, &vip.Value, &role.Value, &ca.Value, &hosts); resp.Error != nil {
		return
	}
	if len(hosts) > 1 {
		resp.Error = function.NewFuncError("give at most one host")
		return
	}
	var host *cluster.PointerHost
	for _, m := range hosts {
		host = &cluster.PointerHost{Name: argumentPath("host.name").text(m.Name), NetworkConfig: argumentPath("host.network_config").text(m.NetworkConfig)}
	}
	pointer, err := cluster.PointerIgnition(vip, role, ca, host)
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, pointer)
}
