package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
)

// workspace is one configuration with its state.
type workspace struct {
	name        string
	dataDir     string
	hosts       hostList
	state       *terraformState
	parallelism int
	// forEach and createBeforeDestroy are as in configuration.
	forEach, createBeforeDestroy bool
	// cachesImages makes a new image change the upstream resource too.
	cachesImages bool
	trigger      int
	// latest is its last run, which answers for what happens to its machines.
	latest *terraformRun
}

func (w *workspace) configuration() configuration {
	config := configuration{blocks: map[address]resourceBlock{}, upstream: upstream{trigger: w.trigger}, forEach: w.forEach, createBeforeDestroy: w.createBeforeDestroy}
	for _, host := range w.hosts {
		if host.configure(config.blocks); w.cachesImages {
			config.upstream.images += host.imageURL()
		}
	}
	return config
}

// terraformRun is a plan and its apply. Each has a process of the provider to itself.
type terraformRun struct {
	workspace *workspace
	weather   weather
	flags     planFlags
	random    *rand.Rand

	plan terraformPlan
	// refused says that err is the plan's.
	refused bool
	err     error
}

// errRefused marks the error of a plan.
var errRefused = errors.New("the plan failed")

func (s *simulation) newRun(space *workspace, bad weather, flags planFlags) *terraformRun {
	return &terraformRun{workspace: space, weather: bad, flags: flags, random: rand.New(rand.NewPCG(s.random.Uint64(), 0))} //nolint:gosec // Runs must repeat.
}

func (s *simulation) start(run *terraformRun, bad weather) (context.Context, *plugin, *simulatedNetwork) {
	ctx, cancel := context.WithCancel(s.t.Context())
	random := rand.New(rand.NewPCG(run.random.Uint64(), 0)) //nolint:gosec // Runs must repeat.
	network := &simulatedNetwork{weather: bad, server: &s.room, logf: s.logf, cut: cancel, random: random}
	provider := arguments{"url": "http://ironic.invalid"}
	if s.onLostHost != "" {
		provider["on_lost_host"] = s.onLostHost
	}
	return ctx, startPlugin(ctx, network, run.workspace.dataDir, provider), network
}

// plan is "terraform plan -out". Only the run's apply can be cut.
func (s *simulation) plan(run *terraformRun) *terraformRun {
	space, bad := run.workspace, run.weather
	config := space.configuration()
	if bad != (weather{}) {
		s.deferSomeArguments(run, config)
	}
	ctx, plugin, network := s.start(run, weather{faultRate: bad.faultRate, strayAt: bad.strayAt, redirect: bad.redirect})
	defer network.cut()
	if run.plan, run.err = terraformPlans(ctx, plugin, walker{space.parallelism, run.random}, space.state, config, run.flags); run.err != nil {
		run.refused, run.err = true, fmt.Errorf("%w: %w", errRefused, run.err)
	}
	return run
}

// deferSomeArguments makes some values come from a data source that is read during apply.
func (s *simulation) deferSomeArguments(run *terraformRun, config configuration) {
	for _, host := range run.workspace.hosts {
		unknowns := []reference{{nodeType, "extra"}, {nodeType, "bmc"}, {deploymentType, "node_uuid"}}
		if host.serviced {
			unknowns = append(unknowns, reference{nodeType, "firmware"})
		}
		if host.onChange != "replace" { // That one asks for a replacement whenever the content may change.
			unknowns = append(unknowns, reference{deploymentType, "user_data"}, reference{deploymentType, "instance_info"})
		}
		if host.onChange == "rebuild" || host.onChange == "reimage" {
			unknowns = append(unknowns, reference{deploymentType, "on_change"})
		}
		if host.budget > 0 {
			unknowns = append(unknowns, reference{deploymentType, []string{"ready", "rollout"}[run.random.IntN(2)]})
		}
		unknown := unknowns[run.random.IntN(len(unknowns))]
		if block, configured := config.blocks[host.at(unknown.resource)]; configured && run.random.Float64() < 0.15 {
			s.logf("  %s: %s is not known until apply", host.key, unknown.attribute)
			block.deferred = []string{unknown.attribute}
			config.blocks[host.at(unknown.resource)] = block
		}
	}
}

// applySaved applies saved plans side by side, and has them judged.
func (s *simulation) applySaved(runs ...*terraformRun) (err error) {
	s.room.look()
	someAreDown := len(s.hosts.that(func(h *simulatedHost) bool { return h.downIn != nil && !h.isUp() })) > 0
	var applies sync.WaitGroup
	for _, run := range runs {
		s.logf("  %s: apply {%s} in weather {%s}\n    plan: %s\n    warned: %q", run.workspace.name, setFields(run.flags), setFields(run.weather), run.plan.describe(), run.plan.warnings())
		if run.refused {
			continue
		}
		run.workspace.latest, run.workspace.state = run, run.plan.refreshed
		applies.Go(func() {
			ctx, plugin, network := s.start(run, run.weather)
			defer network.cut()
			run.err = terraformApply{run.plan, plugin, network.isDead}.run(ctx, walker{run.workspace.parallelism, run.random})
		})
	}
	applies.Wait()
	for _, run := range runs {
		s.logf("  %s: result: %v", run.workspace.name, run.err)
		err = errors.Join(err, run.err)
	}
	s.judge(runs, someAreDown || len(runs) > 1)
	return err
}

// planAll plans each workspace, or only the one that the flags are about.
func (s *simulation) planAll(forecast func() weather, flags planFlags) (runs []*terraformRun) {
	named := flags.target.key
	if len(flags.replace) > 0 {
		named = flags.replace[0].key
	}
	for _, space := range s.workspaces {
		if named == "" || slices.Contains(space.hosts.keys(), named) {
			runs = append(runs, s.plan(s.newRun(space, forecast(), flags)))
		}
	}
	return runs
}

func (s *simulation) apply(forecast func() weather, flags planFlags) error {
	return s.applySaved(s.planAll(forecast, flags)...)
}

// try applies once in fair weather. It may be refused, and is judged like any other.
func (s *simulation) try(flags planFlags) error { return s.apply(fairWeather, flags) }

func (s *simulation) importResource(h *simulatedHost, resource string) {
	ctx, plugin, network := s.start(s.newRun(h.workspace, weather{}, planFlags{}), weather{})
	defer network.cut()
	id := h.key
	if resource == allocationType {
		id = fmt.Sprint("allocation-", h.number)
	}
	imported, err := plugin.importResource(ctx, h.at(resource), id)
	if err != nil {
		s.failf("importing %v: %v", h.at(resource), err)
	}
	h.workspace.state.put(h.at(resource), imported)
}
