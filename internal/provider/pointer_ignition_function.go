package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

type pointerIgnitionFunction struct{}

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
		Return: function.StringReturn{},
	}
}

func (pointerIgnitionFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	vip, role, ca := cluster.Text{Path: "api_vip"}, cluster.Text{Path: "role"}, cluster.Text{Path: "ca_pem"}
	if resp.Error = req.Arguments.Get(ctx, &vip.Value, &role.Value, &ca.Value); resp.Error != nil {
		return
	}
	pointer, err := cluster.PointerIgnition(vip, role, ca)
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, pointer)
}
