package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider"
)

// The terraform_ files stand in for Terraform's core, which cannot run on a
// virtual clock. This one speaks the plugin protocol to the whole provider.

// must is for calls that only a mistake in the simulation can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var providerSchemas = sync.OnceValue(func() *tfprotov6.GetProviderSchemaResponse {
	return must(provider.NewServer("").GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{}))
})

// arguments is a resource's configuration, as JSON would give it.
type arguments = ironic.Document

const (
	nodeType       = "ironic_node"
	allocationType = "ironic_allocation"
	deploymentType = "ironic_deployment"
)

// dependencyOrder is that of the resources which share a key.
var dependencyOrder = []string{nodeType, allocationType, deploymentType}

type address struct {
	resource, key string
	// deposed numbers the old objects that create_before_destroy has set aside. Zero is the current one.
	deposed int
}

func (a address) sibling(resource string) address { return address{resource: resource, key: a.key} }

func (a address) schema() *tfprotov6.Schema { return providerSchemas().ResourceSchemas[a.resource] }

func (a address) null() tftypes.Value { return tftypes.NewValue(a.schema().ValueType(), nil) }

func (a address) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	encoded := must(tfprotov6.NewDynamicValue(a.schema().ValueType(), value))
	return &encoded
}

func (a address) decode(value *tfprotov6.DynamicValue) tftypes.Value {
	if value == nil {
		return a.null()
	}
	return must(value.Unmarshal(a.schema().ValueType()))
}

func valueOf(schema *tfprotov6.Schema, set arguments) tftypes.Value {
	return must(tfprotov6.DynamicValue{JSON: []byte(ironic.Text(set))}.Unmarshal(schema.ValueType()))
}

func attributesOf(object tftypes.Value) (attributes map[string]tftypes.Value) {
	if err := object.As(&attributes); err != nil {
		panic(err)
	}
	return maps.Clone(attributes)
}

// instance is one resource in state.
type instance struct {
	value   tftypes.Value
	private []byte
	tainted bool
	// warnings are those of the call that returned it.
	warnings []string
}

// plugin is one process of the provider.
type plugin struct {
	server tfprotov6.ProviderServer
}

func startPlugin(ctx context.Context, network *simulatedNetwork, dataDir string, set arguments) *plugin {
	p := &plugin{server: provider.NewServerIn(provider.Surroundings{Transport: network, Probe: network.server.probe, Commands: network, DataDir: dataDir})}
	schema := providerSchemas().Provider
	config := must(tfprotov6.NewDynamicValue(schema.ValueType(), valueOf(schema, set)))
	must(p.server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: &config}))
	return p
}

func received(value tftypes.Value, private []byte, diagnostics []*tfprotov6.Diagnostic) (got instance, err error) {
	got = instance{value: value, private: private}
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.Join(err, fmt.Errorf("%s: %s", diagnostic.Summary, diagnostic.Detail))
		} else {
			got.warnings = append(got.warnings, diagnostic.Summary)
		}
	}
	return got, err
}

func (p *plugin) refresh(ctx context.Context, at address, prior instance) (instance, error) {
	reply := must(p.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: at.resource, CurrentState: at.encode(prior.value), Private: prior.private}))
	refreshed, err := received(at.decode(reply.NewState), reply.Private, reply.Diagnostics)
	refreshed.tainted = prior.tainted
	return refreshed, err
}

func (p *plugin) importResource(ctx context.Context, at address, id string) (instance, error) {
	reply := must(p.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: at.resource, ID: id}))
	if _, err := received(at.null(), nil, reply.Diagnostics); err != nil {
		return instance{}, err
	}
	imported := reply.ImportedResources[0]
	return p.refresh(ctx, at, instance{value: at.decode(imported.State), private: imported.Private})
}

// plan plans one step. A null config destroys, and a null prior value creates.
func (p *plugin) plan(ctx context.Context, at address, prior instance, config tftypes.Value) (planned instance, replace bool, err error) {
	proposed := config
	if !config.IsNull() && !prior.value.IsNull() {
		merged, before := attributesOf(config), attributesOf(prior.value)
		for _, attribute := range at.schema().Block.Attributes {
			if attribute.Computed && merged[attribute.Name].IsNull() {
				merged[attribute.Name] = before[attribute.Name]
			}
		}
		proposed = tftypes.NewValue(config.Type(), merged)
	}
	reply := must(p.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: at.resource, PriorState: at.encode(prior.value), PriorPrivate: prior.private, Config: at.encode(config), ProposedNewState: at.encode(proposed),
	}))
	planned, err = received(at.decode(reply.PlannedState), reply.PlannedPrivate, reply.Diagnostics)
	replace = err == nil && !prior.value.IsNull() && slices.ContainsFunc(reply.RequiresReplace, func(path *tftypes.AttributePath) bool {
		name := fmt.Sprint(path.Steps()[0])
		return !attributesOf(planned.value)[name].Equal(attributesOf(prior.value)[name])
	})
	return planned, replace, err
}

// apply carries out one planned step, and returns what Terraform would save.
func (p *plugin) apply(ctx context.Context, at address, prior, planned instance, config tftypes.Value) (instance, error) {
	reply := must(p.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: at.resource, PriorState: at.encode(prior.value), Config: at.encode(config), PlannedState: at.encode(planned.value), PlannedPrivate: planned.private,
	}))
	saved, err := received(at.decode(reply.NewState), reply.Private, reply.Diagnostics)
	switch {
	case err == nil:
		return saved, keepsPromises(planned.value, saved.value)
	case prior.value.IsNull():
		saved.tainted = true
	case saved.value.IsNull():
		saved = prior
	default: // Even a failed destroy saves the private state that the provider returns.
		saved.tainted = prior.tainted
	}
	return saved, err
}

var errInconsistent = errors.New("the provider broke a promise of its plan")

// keepsPromises is Terraform's rule that a value, once known, stays as it is.
func keepsPromises(earlier, later tftypes.Value) error {
	if earlier.IsNull() {
		return nil
	}
	now := attributesOf(later)
	for name, value := range attributesOf(earlier) {
		if value.IsFullyKnown() && !value.Equal(now[name]) {
			return fmt.Errorf("%w: %s was %v and is %v", errInconsistent, name, value, now[name])
		}
	}
	return nil
}
