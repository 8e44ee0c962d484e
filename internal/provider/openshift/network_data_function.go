package openshift

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

type networkDataFunction struct{}

func newNetworkDataFunction() function.Function { return networkDataFunction{} }

func (networkDataFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "network_data"
}

func (networkDataFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Make OpenStack's network data from a plain object",
		MarkdownDescription: "Returns the JSON for a deployment's `network_data`. The object has:\n\n" +
			"- `interfaces`: a map of `{ mac, name }`. The host finds each by its MAC, so the keys are only for `bonds` and `vlans` to refer to. " +
			"With `name`, cloud-init renames the NIC. Give one to a NIC that carries a VLAN: the VLAN is called `NAME.ID`, which may have at most 15 characters.\n" +
			"- `bonds`: a map of `{ interfaces, mode }`. The mode is one of Linux's, such as `802.3ad`. Default: `active-backup`. " +
			"A bond may also have `xmit_hash_policy` (such as `layer3+4`), `lacp_rate` (`slow` or `fast`), `miimon` (in milliseconds, default 100) " +
			"and `primary` (the key of an interface that has a `name`). The host calls its bonds `bond0`, `bond1` and so on, in the order of their keys.\n" +
			"- `vlans`: a map of `{ link, id }`, where `link` is an interface or a bond.\n" +
			"- `dns`: a list of name servers.\n\n" +
			"Each interface, bond and VLAN may also have `addresses` (such as `[\"192.0.2.10/24\"]`), `routes` (a list of `{ to, via, metric }`, " +
			"where `to` is a network or `default`), `dhcp4`, `dhcp6`, `slaac` and `mtu`. Beside a static IPv6 address cloud-init " +
			"ignores router advertisements, so give that link a route.\n\n" +
			"A deployment's plan refuses [a layout that cannot work](../guides/linux-host.md#the-network), and warns if the host's system will not read it.\n\n" +
			"The result fits the schema that Ironic enforces for a node's own network data, which has no place for an IPv4 `/32`, " +
			"and in Ironic 21 none for `802.3ad`. A config drive takes both.",
		Parameters: []function.Parameter{function.DynamicParameter{Name: "network", MarkdownDescription: "The host's network, of at most 1 MiB."}},
		Return:     function.StringReturn{},
	}
}

func (networkDataFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var network types.Dynamic
	if resp.Error = req.Arguments.Get(ctx, &network); resp.Error != nil {
		return
	}
	value := convert.JSON(network)
	document, isText := value.(string)
	if !isText {
		encoded, _ := json.Marshal(value) // convert.JSON gives only values that encode.
		document = string(encoded)
	}
	data, err := hardware.NetworkData([]byte(document))
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, data)
}
