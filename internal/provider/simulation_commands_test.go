package provider

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// hostConfig is a node and, on it, perhaps a deployment. Nil means not configured.
type hostConfig struct{ node, deployment arguments }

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

// resourceChange is one resource's part of a plan. A replacement both destroys and writes.
type resourceChange struct {
	at               address
	set              arguments
	destroys, writes bool
	planned          tftypes.Value
}

type hostChange struct{ node, deployment resourceChange }

type terraformPlan struct {
	refreshed *terraformState
	hosts     []hostChange
	warnings  []string
}

func (p terraformPlan) isEmpty() bool {
	for _, host := range p.hosts {
		if host.node.destroys || host.node.writes || host.deployment.destroys || host.deployment.writes {
			return false
		}
	}
	return true
}

// config evaluates the resource's block, in which node_uuid refers to the node.
func (c resourceChange) config(node tftypes.Value) tftypes.Value {
	config := valueOf(c.at.schema(), c.set)
	if c.at.resource != "ironic_deployment" {
		return config
	}
	attributes := attributesOf(config)
	attributes["node_uuid"] = attributesOf(node)["id"]
	return tftypes.NewValue(config.Type(), attributes)
}

// eachHost works on the hosts side by side, as Terraform does.
func eachHost(count int, work func(i int) error) error {
	failures := make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { failures[i] = work(i) })
	}
	group.Wait()
	return errors.Join(failures...)
}

func terraformPlans(ctx context.Context, p *plugin, state *terraformState, names []string, config map[string]hostConfig) (terraformPlan, error) {
	plan := terraformPlan{refreshed: &terraformState{instances: maps.Clone(state.instances)}, hosts: make([]hostChange, len(names))}
	err := eachHost(len(names), func(i int) error {
		host := &plan.hosts[i]
		host.node = resourceChange{at: address{"ironic_node", names[i]}, set: config[names[i]].node}
		host.deployment = resourceChange{at: address{"ironic_deployment", names[i]}, set: config[names[i]].deployment}
		if err := host.node.plan(ctx, p, plan.refreshed, tftypes.Value{}); err != nil {
			return err
		}
		return host.deployment.plan(ctx, p, plan.refreshed, host.node.planned)
	})
	plan.warnings = p.warnings
	return plan, err
}

func (c *resourceChange) plan(ctx context.Context, p *plugin, state *terraformState, node tftypes.Value) (err error) {
	prior := state.get(c.at)
	if !prior.value.IsNull() {
		if prior, err = p.refresh(ctx, c.at, prior); err != nil {
			return err
		}
		state.put(c.at, prior)
	}
	exists := !prior.value.IsNull()
	if c.set == nil {
		if c.destroys = exists; exists {
			_, _, err = p.plan(ctx, c.at, prior, c.at.null())
		}
		return err
	}

	if exists && !prior.tainted {
		planned, replace, err := p.plan(ctx, c.at, prior, c.config(node))
		if !replace || err != nil {
			c.planned, c.writes = planned.value, !planned.value.Equal(prior.value)
			return err
		}
	}
	planned, _, err := p.plan(ctx, c.at, instance{value: c.at.null()}, c.config(node))
	c.planned, c.destroys, c.writes = planned.value, exists, true
	return err
}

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
		if !c.destroys {
			return nil
		}
		prior, planned := state.get(c.at), instance{value: c.at.null()}
		if !prior.tainted {
			planned.private = prior.private
		}
		saved, err := p.apply(ctx, c.at, prior, planned, c.at.null())
		return save(c.at, saved, err)
	}
	write := func(c resourceChange, node address) error {
		if !c.writes {
			return nil
		}
		prior, config := state.get(c.at), c.config(state.get(node).value)
		planned, replace, err := p.plan(ctx, c.at, prior, config)
		if replace {
			err = errors.Join(err, errInconsistent)
		}
		if err = errors.Join(err, keepsPromises(c.planned, planned.value)); err != nil {
			return err
		}
		saved, err := p.apply(ctx, c.at, prior, planned, config)
		return save(c.at, saved, err)
	}

	return eachHost(len(plan.hosts), func(i int) error {
		host := plan.hosts[i]
		for _, step := range []func() error{
			func() error { return destroy(host.deployment) },
			func() error { return destroy(host.node) },
			func() error { return write(host.node, host.node.at) },
			func() error { return write(host.deployment, host.node.at) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	})
}
