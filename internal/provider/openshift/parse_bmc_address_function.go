package openshift

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

type parseBMCAddressFunction struct{}

type parseBMCAddressResult struct {
	Driver     string            `tfsdk:"driver"`
	DriverInfo map[string]string `tfsdk:"driver_info"`
	Interfaces map[string]string `tfsdk:"interfaces"`
}

func newParseBMCAddressFunction() function.Function { return parseBMCAddressFunction{} }

func (parseBMCAddressFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "parse_bmc_address"
}

func (parseBMCAddressFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	stringMap := types.MapType{ElemType: types.StringType}
	resp.Definition = function.Definition{
		Summary: "Turn a BMC address into an Ironic driver and its settings",
		MarkdownDescription: "Returns the `driver`, `driver_info` and `interfaces` that `bmc.address` gives an `ironic_node`. " +
			"`driver_info` holds no credentials. `interfaces` is keyed by kind, such as `boot` or `raid`, and leaves out " +
			"the kinds for which Ironic's default applies.",
		Parameters: []function.Parameter{function.StringParameter{
			Name: "address",
			MarkdownDescription: "A BMC address as in OpenShift's install-config, such as " +
				"`redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1`. One with no scheme means IPMI.",
		}},
		Return: function.ObjectReturn{AttributeTypes: map[string]attr.Type{
			"driver":      types.StringType,
			"driver_info": stringMap,
			"interfaces":  stringMap,
		}},
	}
}

func (parseBMCAddressFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var address string
	if resp.Error = req.Arguments.Get(ctx, &address); resp.Error != nil {
		return
	}
	bmc, err := hardware.ParseBMC(address)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, parseBMCAddressResult{Driver: bmc.Driver, DriverInfo: bmc.DriverInfo, Interfaces: bmc.Interfaces})
}
