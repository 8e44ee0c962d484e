package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// introspectionModel has "" and 0 for what is missing, as the older provider had.
type introspectionModel struct {
	ID         types.String            `tfsdk:"id"`
	UUID       types.String            `tfsdk:"uuid"`
	Finished   types.Bool              `tfsdk:"finished"`
	Error      types.String            `tfsdk:"error"`
	State      types.String            `tfsdk:"state"`
	StartedAt  types.String            `tfsdk:"started_at"`
	FinishedAt types.String            `tfsdk:"finished_at"`
	Interfaces []introspectionNICModel `tfsdk:"interfaces"`
	CPUArch    types.String            `tfsdk:"cpu_arch"`
	CPUCount   types.Int64             `tfsdk:"cpu_count"`
	MemoryMB   types.Int64             `tfsdk:"memory_mb"`
}

type introspectionNICModel struct {
	Name string `tfsdk:"name"`
	MAC  string `tfsdk:"mac"`
	IP   string `tfsdk:"ip"`
}

func newIntrospectionDataSource() datasource.DataSource {
	return &ironicDataSource[introspectionModel]{name: "ironic_introspection", read: (*introspectionModel).read, schema: schema.Schema{
		MarkdownDescription: "The status and a summary of a node's inspection. It asks the provider's `inspector` if that is set, " +
			"and else reads the node's inventory, which needs API version 1.81. The hardware is empty until an inspection has succeeded. " +
			"`ironic_inventory` tells more.",
		Attributes: map[string]schema.Attribute{
			"uuid":        dataNodeArgument(),
			"id":          dataString("The same as `uuid`."),
			"finished":    dataBool("Whether the inspection has ended, well or not."),
			"error":       dataString("Why the inspection failed, or `\"\"`."),
			"state":       dataString("Such as `waiting`, `finished` or `error`."),
			"started_at":  dataString("When the inspection began, in RFC 3339."),
			"finished_at": dataString("When the inspection ended, in RFC 3339, or `\"\"`."),
			"cpu_arch":    dataString("CPU architecture, such as `x86_64`."),
			"cpu_count":   dataNumber("Number of logical CPUs."),
			"memory_mb":   dataNumber("Memory in MiB."),
			"interfaces": dataObjects("Network interfaces, sorted by name.", map[string]schema.Attribute{
				"name": dataString("Name under the agent."),
				"mac":  dataString("MAC address."),
				"ip":   dataString("The IPv4 address during inspection, else the IPv6 address, else `\"\"`."),
			}),
		},
	}}
}

func (m *introspectionModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	id := dataNodeID(diags, m.UUID)
	if diags.HasError() {
		return
	}
	found, err := client.Introspect(ctx, id)
	if err != nil {
		report(diags, "Could not read the introspection", id, err)
		return
	}
	m.ID = types.StringValue(id)
	m.Finished, m.State, m.Error = types.BoolValue(found.Finished), types.StringValue(found.State), types.StringValue(found.Error)
	m.StartedAt, m.FinishedAt = types.StringValue(found.StartedAt), types.StringValue(found.FinishedAt)
	m.CPUArch, m.CPUCount = types.StringValue(found.Hardware.CPUArch), types.Int64Value(found.Hardware.CPUCount)
	m.MemoryMB = types.Int64Value(found.Hardware.MemoryMB)
	m.Interfaces = convert.List(found.Hardware.NICs, func(nic ironic.IntrospectedNIC) introspectionNICModel { return introspectionNICModel(nic) })
}
