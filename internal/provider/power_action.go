package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/operation"
)

type powerAction struct{ *services }

type powerActionModel struct {
	NodeUUID  types.String `tfsdk:"node_uuid"`
	Target    types.String `tfsdk:"target"`
	Timeout   types.Int64  `tfsdk:"timeout"`
	SkipHooks types.Bool   `tfsdk:"skip_hooks"`
}

var (
	_ action.ActionWithConfigure      = (*powerAction)(nil)
	_ action.ActionWithModifyPlan     = (*powerAction)(nil)
	_ action.ActionWithValidateConfig = (*powerAction)(nil)
)

func newPowerAction() action.Action { return &powerAction{} }

func (a *powerAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "ironic_power"
}

func (a *powerAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Powers a host on or off, or reboots it, and waits until its BMC reports the result. " +
			"It acts on any node, whoever manages it. A running host waits for its turn. Needs Terraform 1.14.",
		Attributes: map[string]schema.Attribute{
			"node_uuid": schema.StringAttribute{Required: true, MarkdownDescription: "UUID or name of the node."},
			"target": schema.StringAttribute{
				Required: true,
				MarkdownDescription: "`power on`, `power off`, `rebooting`, `soft power off` or `soft rebooting`. " +
					"The soft ones ask the operating system to shut down; `power off` and `rebooting` cut the power.",
			},
			"skip_hooks": skipHooksAttribute(),
			"timeout": schema.Int64Attribute{
				Optional:            true,
				MarkdownDescription: "Seconds to wait for the BMC. Default: Ironic's own limit, and at most 15 minutes.",
				Validators:          []validator.Int64{int64validator.Between(1, maxSeconds)},
			},
		},
	}
}

func (a *powerAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.services, _ = req.ProviderData.(*services)
}

func (a *powerAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	decodePowerAction(ctx, &resp.Diagnostics, req.Config)
}

func (a *powerAction) ModifyPlan(ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if id, request := decodePowerAction(ctx, &resp.Diagnostics, req.Config); a.services != nil && !resp.Diagnostics.HasError() {
		tell(&resp.Diagnostics, a.planner.Operate(ctx, id, request.Operation))
	}
}

func (a *powerAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	diags := &resp.Diagnostics
	id, request := decodePowerAction(ctx, diags, req.Config)
	if diags.HasError() || !a.requireKnown(diags) {
		return
	}
	request.Permit = a.planner.Policy.PermitOperation(id, request.Operation)
	request.Progress = func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	report(diags, "Unable to set the power", id, operation.SetPower(ctx, a.run, id, request))
}

// decodePowerAction reports each bad value on its attribute. Unknown values count as unset.
func decodePowerAction(ctx context.Context, diags *diag.Diagnostics, config tfsdk.Config) (id string, request operation.Request) {
	var m powerActionModel
	if diags.Append(config.Get(ctx, &m)...); diags.HasError() {
		return "", request
	}
	request.Operation = plan.Operation{Verb: nonEmptyArgument(diags, "target", m.Target, provision.ParsePowerTarget), SkipHooks: skipsHooks(m.SkipHooks)}
	request.Timeout = time.Duration(m.Timeout.ValueInt64()) * time.Second
	return nonEmptyArgument(diags, "node_uuid", m.NodeUUID, ironic.ParseID), request
}
