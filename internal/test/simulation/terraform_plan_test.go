package simulation

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// resourceBlock is one resource's configuration.
type resourceBlock struct {
	set arguments
	// nodeUUID, on a deployment, is the attribute that its node_uuid refers to.
	nodeUUID reference
	// deferred lists the arguments that are not known until apply.
	deferred []string
}

// reference is to a resource with the same key.
type reference struct{ resource, attribute string }

type configuration struct {
	blocks   map[address]resourceBlock
	upstream upstream
	// forEach makes all resources of a type instances of one block. Terraform orders blocks, so
	// each deployment then depends on every node.
	forEach bool
	// createBeforeDestroy is set by a resource that depends on the deployments. It spreads to all that those depend on.
	createBeforeDestroy bool
}

func (c configuration) dependsOn(dependent, other address) bool {
	return slices.Index(dependencyOrder, other.resource) < slices.Index(dependencyOrder, dependent.resource) && (c.forEach || dependent.key == other.key)
}

// planFlags are the options of "terraform plan". The zero target means none.
type planFlags struct {
	replace []address
	target  address
}

// selects reports whether -target leaves a resource in the plan.
func (f planFlags) selects(at address, config configuration) bool {
	if f.target == (address{}) {
		return true
	}
	distance := slices.Index(dependencyOrder, at.resource) - slices.Index(dependencyOrder, f.target.resource)
	if config.blocks[f.target].set != nil { // With what it depends on.
		return at.key == f.target.key && distance <= 0
	}
	return at.key == f.target.key && distance >= 0 && config.blocks[at].set == nil // With what depends on it.
}

// resourceChange is one resource's part of a plan. A replacement both destroys and writes.
type resourceChange struct {
	at address
	resourceBlock
	// forced is set by -replace and by replace_triggered_by.
	forced           bool
	destroys, writes bool
	planned          instance
	warnings         []string
}

// shown returns a computed attribute as the plan's JSON has it: "unknown" if it is, and "none" if there is nothing.
func (c resourceChange) shown(attribute string) string {
	if !c.writes {
		return "none"
	}
	return shownIn(c.planned, attribute)
}

func shownIn(planned instance, attribute string) (text string) {
	value, exists := attributesOf(planned.value)[attribute]
	if exists && value.As(&text) != nil {
		return "unknown"
	}
	return cmp.Or(text, "none")
}

type terraformPlan struct {
	config    configuration
	refreshed *terraformState
	changes   []*resourceChange
}

// of returns an empty change for a resource that is not in the plan.
func (p terraformPlan) of(at address) *resourceChange {
	if i := slices.IndexFunc(p.changes, func(c *resourceChange) bool { return c.at == at }); i >= 0 {
		return p.changes[i]
	}
	return &resourceChange{at: at}
}

func (p terraformPlan) isEmpty() bool {
	return !slices.ContainsFunc(p.changes, func(c *resourceChange) bool { return c.destroys || c.writes })
}

func (p terraformPlan) warnings() (warnings []string) {
	for _, change := range p.changes {
		warnings = append(warnings, change.warnings...)
	}
	return warnings
}

// config evaluates the resource's block. referred gives the resource that nodeUUID refers to.
func (c resourceChange) config(referred func(address) tftypes.Value, unknown []string) tftypes.Value {
	config := valueOf(c.at.schema(), c.set)
	attributes := attributesOf(config)
	if c.at.resource == deploymentType {
		attributes["node_uuid"] = attributesOf(referred(c.at.sibling(c.nodeUUID.resource)))[c.nodeUUID.attribute]
	}
	for _, name := range unknown {
		attributes[name] = tftypes.NewValue(attributes[name].Type(), tftypes.UnknownValue)
	}
	return tftypes.NewValue(config.Type(), attributes)
}

func terraformPlans(ctx context.Context, p *plugin, graph walker, state *terraformState, config configuration, flags planFlags) (terraformPlan, error) {
	plan := terraformPlan{config: config, refreshed: state.clone()}
	addresses := slices.Concat(slices.Collect(maps.Keys(config.blocks)), slices.Collect(maps.Keys(state.instances)))
	slices.SortFunc(addresses, func(a, b address) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.resource, b.resource), a.deposed-b.deposed)
	})
	for _, at := range slices.Compact(addresses) {
		if flags.selects(at, config) {
			triggered := at.resource == deploymentType && config.upstream.trigger != state.upstream.trigger
			plan.changes = append(plan.changes, &resourceChange{at: at, resourceBlock: config.blocks[at], forced: triggered || slices.Contains(flags.replace, at)})
		}
	}

	planned := func(at address) tftypes.Value { return plan.of(at).planned.value }
	var vertices []*vertex
	for _, change := range plan.changes {
		vertices = append(vertices, &vertex{work: func() error { return change.plan(ctx, p, plan.refreshed, planned) }})
	}
	for i, change := range plan.changes {
		for j, other := range plan.changes {
			if config.dependsOn(change.at, other.at) {
				vertices[i].waitsFor = append(vertices[i].waitsFor, vertices[j])
			}
		}
	}
	return plan, graph.walk(ctx, vertices)
}

// plan makes the calls that Terraform makes: for a replacement two, of which the second gets
// the first's private state and has its warnings dropped; for a tainted resource only a create's.
func (c *resourceChange) plan(ctx context.Context, p *plugin, state *terraformState, referred func(address) tftypes.Value) (err error) {
	prior := state.get(c.at)
	if !prior.value.IsNull() {
		if prior, err = p.refresh(ctx, c.at, prior); err != nil {
			return err
		}
		c.warnings = prior.warnings
		state.put(c.at, prior)
	}
	exists, config := !prior.value.IsNull(), c.at.null()
	switch {
	case c.set != nil:
		config = c.config(referred, c.deferred)
	case !exists:
		return nil
	}
	if !exists || (prior.tainted && c.set != nil) {
		prior = instance{value: c.at.null()}
	}

	var replace bool
	c.planned, replace, err = p.plan(ctx, c.at, prior, config)
	c.warnings = append(c.warnings, c.planned.warnings...)
	if err != nil || c.set == nil {
		c.destroys = c.set == nil
		return err
	}
	if replace || (c.forced && !prior.value.IsNull()) {
		prior = instance{value: c.at.null(), private: c.planned.private}
		c.planned, _, err = p.plan(ctx, c.at, prior, config)
	}
	c.destroys, c.writes = exists && prior.value.IsNull(), !c.planned.value.Equal(prior.value)
	return err
}
