package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/steplist"
)

// stepListModel is the model of a runbook or a deploy template.
type stepListModel[K stepListKind] struct {
	recordFields
	Name  types.String  `tfsdk:"name"`
	Steps types.Dynamic `tfsdk:"steps"`
	Extra types.Map     `tfsdk:"extra"`
}

// The linter "unused" does not follow a generic type into an interface, so this names the methods.
var _ = func(m *stepListModel[runbookKind]) []any {
	return []any{m.schema, m.label, m.validate, m.create, m.update, m.remove, m.read, m.importFrom}
}

// stepListKind holds what differs between a runbook and a deploy template.
type stepListKind interface {
	describe() (resource, steps string)
	lists(*ironic.Client) steplist.Lists
	parse(string) ([]hardware.Step, error)
}

type (
	runbookKind  struct{}
	templateKind struct{}
)

func (runbookKind) lists(client *ironic.Client) steplist.Lists  { return client.Runbooks() }
func (templateKind) lists(client *ironic.Client) steplist.Lists { return client.DeployTemplates() }

func (runbookKind) parse(text string) ([]hardware.Step, error) {
	return hardware.ParseManualSteps(text)
}
func (templateKind) parse(text string) ([]hardware.Step, error) {
	return hardware.ParseDeploySteps(text)
}

func (runbookKind) describe() (resource, steps string) {
	return "Approved steps, which the actions `ironic_clean` and `ironic_service` run on a node that has the trait of the same name. Needs API 1.92.",
		"They run in this order."
}

func (templateKind) describe() (resource, steps string) {
	return "Deploy steps, which run when the template's name is among both the node's `traits` and the `traits` in a deployment's `instance_info`. " +
			"Changing it reimages no host. Needs API 1.55.",
		"Each also has a `priority`: the highest runs first, and 0 disables the step."
}

func (*stepListModel[K]) kind() (kind K) { return kind }

func (m *stepListModel[K]) schema(ctx context.Context, _ string) schema.Schema {
	description, steps := m.kind().describe()
	return schema.Schema{
		Version:             stateVersion,
		MarkdownDescription: description + " One with the same name and steps is taken over.",
		Attributes: map[string]schema.Attribute{
			"id":   stableString("The UUID in Ironic."),
			"name": schema.StringAttribute{Required: true, MarkdownDescription: "A trait, such as `CUSTOM_RAID1`."},
			"steps": schema.DynamicAttribute{
				Required: true, Sensitive: true,
				MarkdownDescription: stepsDescription + " " + steps + " A secret that Ironic would not mask, such as a BIOS password, is refused: set that in the node's `bios_settings`.",
			},
			"extra": optionalMap("Free-form notes. Ironic does not mask them."),
		},
		Blocks: map[string]schema.Block{"timeouts": waitTimeouts(ctx)},
	}
}

func (m *stepListModel[K]) label() string { return cmp.Or(text(m.Name), text(m.ID)) }

func (m *stepListModel[K]) spec(diags *diag.Diagnostics) steplist.Spec {
	steps := decodeSteps(diags, m.Steps, m.kind().parse)
	invalid(diags, path.Root("steps"), hardware.CheckStepsDiffer(steps))
	return steplist.Spec{Steps: steps, RecordSpec: provision.RecordSpec{
		Fields: ironic.Document{"name": nonEmptyArgument(diags, "name", m.Name, ironic.ParseStepListName)},
		Maps:   map[string]ironic.Document{"extra": document(diags, path.Root("extra"), m.Extra, jsonOrText)},
	}}
}

func (m *stepListModel[K]) validate(diags *diag.Diagnostics) {
	refuseUnmaskedSecrets(diags, m.label(), m.spec(diags).Steps)
}

func (m *stepListModel[K]) create(ctx context.Context, run *provision.Run) error {
	list, err := steplist.Create(ctx, run, m.kind().lists(run.Client), m.spec(lenient()))
	if err == nil {
		m.ID = types.StringValue(list.UUID)
	}
	return err
}

func (m *stepListModel[K]) update(ctx context.Context, run *provision.Run, prior *stepListModel[K], configured bool) error {
	return steplist.Update(ctx, m.kind().lists(run.Client), text(m.ID), m.spec(lenient()), onlyIf(configured, prior.spec(lenient())))
}

func (m *stepListModel[K]) remove(ctx context.Context, run *provision.Run) error {
	return steplist.Delete(ctx, run, m.kind().lists(run.Client), text(m.ID), keyword(m.Name, ironic.ParseStepListName))
}

// read updates what the configuration sets.
func (m *stepListModel[K]) read(ctx context.Context, client *ironic.Client, _ *planner.Planner) error {
	list, err := m.kind().lists(client).Get(ctx, text(m.ID))
	if err != nil {
		return err
	}
	if !m.spec(lenient()).HasStepsOf(list) {
		m.Steps = encodeSteps(ctx, list.Steps())
	}
	m.Name, m.Extra = refreshText(m.Name, list.Name, ironic.ParseStepListName), refreshMap(m.Extra, list.Extra(), jsonOrText)
	return nil
}

func (m *stepListModel[K]) importFrom(ctx context.Context, client *ironic.Client, id string) error {
	if name, err := ironic.ParseStepListName(id); err == nil {
		id = name
	}
	list, err := m.kind().lists(client).Get(ctx, id)
	if err == nil {
		m.ID, m.Name = types.StringValue(list.UUID), types.StringValue(list.Name)
		m.Steps, m.Extra = encodeSteps(ctx, list.Steps()), stringMap(list.Extra())
	}
	return err
}
