package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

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

type configuration map[address]resourceBlock

// planFlags are the options of "terraform plan". The zero address means none.
type planFlags struct {
	replace, target address
	noRefresh       bool
}

// terraformState is a state file.
type terraformState struct {
	mu        sync.Mutex
	instances map[address]instance
}

func (s *terraformState) get(at address) instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found, ok := s.instances[at]; ok {
		return found
	}
	return instance{value: at.null()}
}

func (s *terraformState) put(at address, saved instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.instances[at] = saved; saved.value.IsNull() {
		delete(s.instances, at)
	}
}

func (s *terraformState) remove(at address) { s.put(at, instance{value: at.null()}) }

func (s *terraformState) clone() *terraformState {
	return &terraformState{instances: maps.Clone(s.instances)}
}

// resourceChange is one resource's part of a plan. A replacement both destroys and writes.
type resourceChange struct {
	at address
	resourceBlock
	destroys, writes bool
	planned          instance
	warnings         []string
}

// diskAction is "unknown" if the plan leaves it so.
func (c resourceChange) diskAction() string {
	if !c.writes {
		return "none"
	}
	return diskActionOf(c.planned)
}

func diskActionOf(planned instance) string {
	action := "unknown"
	_ = attributesOf(planned.value)["disk_action"].As(&action) // It fails for an unknown value.
	return action
}

// chain holds the changes of the resources that share a key, in dependencyOrder.
type chain [3]resourceChange

func (c *chain) of(resource string) *resourceChange {
	return &c[slices.Index(dependencyOrder, resource)]
}

type terraformPlan struct {
	refreshed *terraformState
	chains    map[string]*chain
	flags     planFlags
}

func (p terraformPlan) changes() (changes []resourceChange) {
	for _, key := range slices.Sorted(maps.Keys(p.chains)) {
		changes = append(changes, p.chains[key][:]...)
	}
	return changes
}

func (p terraformPlan) isEmpty() bool {
	return !slices.ContainsFunc(p.changes(), func(c resourceChange) bool { return c.destroys || c.writes })
}

func (p terraformPlan) warnings() (warnings []string) {
	for _, change := range p.changes() {
		warnings = append(warnings, change.warnings...)
	}
	return warnings
}

// eachChain works on the chains side by side, as Terraform does.
func (p terraformPlan) eachChain(work func(*chain) error) error {
	failures := make(chan error, len(p.chains))
	for _, chain := range p.chains {
		go func() { failures <- work(chain) }()
	}
	var err error
	for range p.chains {
		err = errors.Join(err, <-failures)
	}
	return err
}

// config evaluates the resource's block. referred is the resource that nodeUUID refers to.
func (c resourceChange) config(referred func(resource string) tftypes.Value, unknown []string) tftypes.Value {
	config := valueOf(c.at.schema(), c.set)
	attributes := attributesOf(config)
	if c.at.resource == deploymentType {
		attributes["node_uuid"] = attributesOf(referred(c.nodeUUID.resource))[c.nodeUUID.attribute]
	}
	for _, name := range unknown {
		attributes[name] = tftypes.NewValue(attributes[name].Type(), tftypes.UnknownValue)
	}
	return tftypes.NewValue(config.Type(), attributes)
}

func terraformPlans(ctx context.Context, p *plugin, state *terraformState, config configuration, flags planFlags) (terraformPlan, error) {
	plan := terraformPlan{refreshed: state.clone(), chains: map[string]*chain{}, flags: flags}
	for _, at := range slices.Concat(slices.Collect(maps.Keys(config)), slices.Collect(maps.Keys(state.instances))) {
		if flags.target.key == "" || flags.target.key == at.key {
			plan.chains[at.key] = &chain{}
			for i, resource := range dependencyOrder {
				plan.chains[at.key][i] = resourceChange{at: address{resource, at.key}, resourceBlock: config[address{resource, at.key}]}
			}
		}
	}
	return plan, plan.eachChain(func(chain *chain) error {
		planned := func(resource string) tftypes.Value { return chain.of(resource).planned.value }
		from, to := 0, len(chain)
		switch target := slices.Index(dependencyOrder, flags.target.resource); {
		case target < 0:
		case chain[target].set != nil: // With what it depends on.
			to = target + 1
		default: // With what depends on it.
			from = target
		}
		for i := from; i < to && (from == 0 || chain[i].set == nil); i++ {
			if err := chain[i].plan(ctx, p, plan.refreshed, planned, flags); err != nil {
				return err
			}
		}
		return nil
	})
}

// plan makes the calls that Terraform makes: for a replacement two, of which the second gets
// the first's private state and has its warnings dropped; for a tainted resource only a create's.
func (c *resourceChange) plan(ctx context.Context, p *plugin, state *terraformState, referred func(string) tftypes.Value, flags planFlags) (err error) {
	prior := state.get(c.at)
	if !prior.value.IsNull() && !flags.noRefresh {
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
	if prior.tainted && c.set != nil {
		prior = instance{value: c.at.null()}
	}

	var replace bool
	c.planned, replace, err = p.plan(ctx, c.at, prior, config)
	c.warnings = append(c.warnings, c.planned.warnings...)
	if err != nil || c.set == nil {
		c.destroys = c.set == nil
		return err
	}
	if replace || (flags.replace == c.at && !prior.value.IsNull()) {
		prior = instance{value: c.at.null(), private: c.planned.private}
		c.planned, _, err = p.plan(ctx, c.at, prior, config)
	}
	c.destroys, c.writes = exists && prior.value.IsNull(), !c.planned.value.Equal(prior.value)
	return err
}

// errTakeoverUnseen is the one inconsistency that the guide admits: Ironic did not answer one of the two plans of a create.
var errTakeoverUnseen = errors.New("only one of plan and apply saw that the host runs")

// terraformApplies saves each result to the plan's state, unless the process has died.
func terraformApplies(ctx context.Context, p *plugin, plan terraformPlan, isDead func() bool) error {
	state := plan.refreshed
	save := func(at address, saved instance, err error) error {
		if isDead() {
			return context.Canceled
		}
		state.put(at, saved)
		return errors.Join(err, ctx.Err())
	}
	destroy := func(c resourceChange) error {
		saved, err := p.apply(ctx, c.at, state.get(c.at), instance{value: c.at.null(), private: c.planned.private}, c.at.null())
		return save(c.at, saved, err)
	}
	write := func(c resourceChange) error {
		prior := state.get(c.at)
		config := c.config(func(resource string) tftypes.Value { return state.get(address{resource, c.at.key}).value }, nil)
		planned, replace, err := p.plan(ctx, c.at, prior, config)
		switch {
		case err != nil:
		case replace:
			err = fmt.Errorf("%w: the update of %v became a replacement", errInconsistent, c.at)
		default:
			err = keepsPromises(c.planned.value, planned.value)
		}
		if errors.Is(err, errInconsistent) && prior.value.IsNull() && (c.diskAction() == "none" || diskActionOf(planned) == "none") {
			return errTakeoverUnseen
		}
		if err != nil || planned.value.Equal(prior.value) {
			return err
		}
		saved, err := p.apply(ctx, c.at, prior, planned, config)
		return save(c.at, saved, err)
	}

	return plan.eachChain(func(chain *chain) (err error) {
		for _, change := range slices.Backward(chain[:]) {
			if err == nil && change.destroys {
				err = destroy(change)
			}
		}
		for _, change := range chain {
			if err == nil && change.writes {
				err = write(change)
			}
		}
		return err
	})
}
