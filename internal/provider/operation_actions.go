package provider

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/operation"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// operationAction is an action that sends one provision verb.
type operationAction struct {
	*services
	verb        ironic.Verb
	description string
	// own holds the arguments beside node_uuid and timeout.
	own map[string]schema.Attribute
}

var (
	_ action.ActionWithConfigure      = (*operationAction)(nil)
	_ action.ActionWithModifyPlan     = (*operationAction)(nil)
	_ action.ActionWithValidateConfig = (*operationAction)(nil)
)

const (
	leavesManageable = " The node must not be deployed. It is left `manageable`; with `available = true`, the next plan makes it available again."
	takesATurn       = " A running host waits for its turn."
)

func newInspectAction() action.Action {
	return &operationAction{verb: ironic.VerbInspect, description: "Inspects a host again, as after a change of its hardware." + leavesManageable}
}

func newCleanAction() action.Action {
	own := stepArguments()
	own["disable_ramdisk"] = schema.BoolAttribute{Optional: true, MarkdownDescription: "Boots no agent, for `steps` that need none. Needs API 1.70."}
	return &operationAction{
		verb: ironic.VerbClean, own: own,
		description: "Runs clean steps, such as one that erases the disks. `allow_wipe = false` refuses it." + leavesManageable,
	}
}

func newServiceAction() action.Action {
	own := stepArguments()
	own["skip_hooks"] = skipHooksAttribute()
	return &operationAction{
		verb: ironic.VerbService, own: own,
		description: "Runs service steps on a deployed host, which reboots. `allow_wipe = false`, or `protected` on its deployment, refuses any step that is not known to leave the disks alone." +
			takesATurn + " Needs API 1.87.",
	}
}

func newRescueAction() action.Action {
	return &operationAction{
		verb: ironic.VerbRescue, description: "Reboots a deployed host into the rescue system, and leaves its disks alone." + takesATurn,
		own: map[string]schema.Attribute{"skip_hooks": skipHooksAttribute(), "password": schema.StringAttribute{
			Required: true, WriteOnly: true, MarkdownDescription: "The password of the user `rescue`. Give it from an ephemeral variable, which a saved plan does not hold.",
		}},
	}
}

func newUnrescueAction() action.Action {
	return &operationAction{verb: ironic.VerbUnrescue, description: "Reboots a rescued host into its own system. It ends once the host is ready, if Ironic holds the whole check."}
}

func skipHooksAttribute() schema.Attribute {
	return schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "An action cannot run the `rollout.before`, `rollout.after` or `ready.command` of the host's deployment, " +
			"and so refuses to take down a host that has one. This lets it go on without them.",
	}
}

func stepArguments() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"steps":   schema.DynamicAttribute{Optional: true, WriteOnly: true, MarkdownDescription: stepsDescription + " They run in this order. Plans hide them, because they may hold a password."},
		"runbook": schema.StringAttribute{Optional: true, MarkdownDescription: "UUID or name of a runbook, in place of `steps`. The node needs the trait of that name. Needs API 1.92."},
	}
}

func (a *operationAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "ironic_" + string(a.verb)
}

func (a *operationAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"node_uuid": schema.StringAttribute{Required: true, MarkdownDescription: "UUID or name of the node."},
		"timeout": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Seconds to wait, after which Ironic may still finish. Default: 4 hours.",
			Validators: []validator.Int64{int64validator.Between(1, maxSeconds)},
		},
	}
	maps.Copy(attributes, a.own)
	resp.Schema = schema.Schema{
		MarkdownDescription: a.description + " If the same work is running already, the action waits for that and sends nothing. Needs Terraform 1.14.",
		Attributes:          attributes,
	}
}

func (a *operationAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.services, _ = req.ProviderData.(*services)
}

func (a *operationAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	a.decode(ctx, &resp.Diagnostics, req.Config)
}

func (a *operationAction) ModifyPlan(ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if id, request := a.decode(ctx, &resp.Diagnostics, req.Config); a.services != nil && !resp.Diagnostics.HasError() {
		tell(&resp.Diagnostics, a.planner.Operate(ctx, id, request.Operation))
	}
}

func (a *operationAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	diags := &resp.Diagnostics
	id, request := a.decode(ctx, diags, req.Config)
	if diags.HasError() || !a.requireKnown(diags) {
		return
	}
	request.Permit = a.planner.Policy.PermitOperation(id, request.Operation)
	request.Progress = func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	report(diags, "Unable to "+string(a.verb)+" node", id, operation.Do(ctx, a.run, id, request))
}

// operationModel has the arguments of all these actions. Those that one lacks stay null.
type operationModel struct {
	NodeUUID, Runbook, Password types.String
	Steps                       types.Dynamic
	DisableRamdisk, SkipHooks   types.Bool
	Timeout                     types.Int64
}

// decode reports each bad value on its attribute. Unknown values count as unset.
func (a *operationAction) decode(ctx context.Context, diags *diag.Diagnostics, config tfsdk.Config) (id string, request operation.Request) {
	var m operationModel
	for name, into := range map[string]any{
		"node_uuid": &m.NodeUUID, "timeout": &m.Timeout, "steps": &m.Steps, "runbook": &m.Runbook, "password": &m.Password,
		"disable_ramdisk": &m.DisableRamdisk, "skip_hooks": &m.SkipHooks,
	} {
		if config.Schema.GetAttributes()[name] != nil {
			diags.Append(config.GetAttribute(ctx, path.Root(name), into)...)
		}
	}
	request = operation.Request{DisableRamdisk: m.DisableRamdisk.ValueBool(), Password: usertext.TrimSecret(m.Password.ValueString()), Operation: plan.Operation{
		Verb: a.verb, SkipHooks: skipsHooks(m.SkipHooks), Unknown: !fullyKnown(ctx, m.Steps, m.Runbook),
		Steps: decodeSteps(diags, m.Steps, hardware.ParseManualSteps), Runbook: argument(diags, path.Root("runbook"), m.Runbook, parseRunbookID),
	}}
	switch hasSteps := len(request.Steps) > 0; {
	case diags.HasError() || request.Unknown:
	case a.own["steps"] != nil && hasSteps == (request.Runbook != ""):
		invalid(diags, path.Root("steps"), errors.New("set either steps or runbook"))
	case request.DisableRamdisk && !hasSteps:
		invalid(diags, path.Root("disable_ramdisk"), errors.New("it goes with steps, since Ironic takes a runbook's own setting"))
	case !m.Password.IsNull() && !m.Password.IsUnknown() && usertext.Trim(request.Password) == "":
		invalid(diags, path.Root("password"), errors.New("it is required, and must not be empty"))
	}
	request.Timeout = cmp.Or(time.Duration(m.Timeout.ValueInt64())*time.Second, defaultTimeout)
	return nonEmptyArgument(diags, "node_uuid", m.NodeUUID, ironic.ParseID), request
}

func skipsHooks(value types.Bool) bool { return value.ValueBool() || value.IsUnknown() }

func parseRunbookID(text string) (string, error) {
	if id, err := parseRecordUUID(text); err == nil {
		return id, nil
	}
	return ironic.ParseStepListName(text)
}
