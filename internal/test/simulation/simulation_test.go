package simulation

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

var schedules = flag.Uint64("schedules", 8, "how many seeds TestSimulation runs")

// TestSimulation drives the whole provider against the fake on a virtual clock,
// with random configurations, edits, faults and kills, and checks its promises
// after every command. A seed fixes those choices but not the order in which
// hosts' requests interleave, so a failure also prints all that happened.
func TestSimulation(t *testing.T) {
	for seed := range *schedules {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { newSimulation(t, seed).run() })
		})
	}
}

func TestServicingThatWasKilledEndsWithAReadyHost(t *testing.T) {
	for request := 1; request <= 16; request++ {
		t.Run(fmt.Sprint("request=", request), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := newSimulation(t, 0)
				s.hosts, s.room.machines = s.hosts[:1], s.room.machines[:1]
				*s.hosts[0] = simulatedHost{machine: s.room.machines[0], key: "host-0", enrolled: true, deployed: true, available: true, budget: 1, serviced: true}
				s.converge()
				s.flash()
				_ = s.apply(weather{cutAt: request, killed: true}, planFlags{})
				if err := s.try(planFlags{}); err != nil {
					s.failf("applying again fails: %v", err)
				}
				s.checkSuccess()
			})
		})
	}
}

type simulation struct {
	t       *testing.T
	seed    uint64
	random  *rand.Rand
	options fakeironic.Options
	room    machineRoom
	hosts   []*simulatedHost

	state      *terraformState
	onLostHost string

	mu      sync.Mutex
	history []string
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Runs must repeat.
	stepTimes := []time.Duration{0, 300 * time.Millisecond, 3 * time.Second, time.Minute}
	s := &simulation{t: t, seed: seed, random: random, state: &terraformState{instances: map[address]instance{}}}
	s.options = fakeironic.Options{StepTime: stepTimes[random.IntN(len(stepTimes))], RichInspection: s.chance(0.5), PageLimit: 2 + random.IntN(8)}
	hosts, budget := []int{1, 1, 1, 1, 1, 1, 2, 2, 3, 4}[random.IntN(10)], 0
	if s.chance(min(0.7, 0.4*float64(hosts)-0.3)) {
		budget = 1 + random.IntN(max(1, hosts/2))
	}
	for i := range hosts {
		host := &simulatedHost{
			machine: &machine{number: i, mayWrite: 1}, key: fmt.Sprint("host-", i), enrolled: true, deployed: true,
			inspect: s.chance(0.5), available: s.chance(0.7), allocated: s.chance(0.2), byName: s.chance(0.2), bios: random.IntN(2), retries: random.IntN(2),
			onChange: []string{"", "", "replace", "rebuild"}[random.IntN(4)],
		}
		if host.budget = budget; host.onChange == "replace" && (budget > 0 || s.chance(0.3)) {
			host.onChange = "reimage"
		}
		host.bare = host.onChange == "" && budget == 0 && s.chance(0.4)
		if s.chance(0.1) {
			host.adopted, host.foreign, host.runs, host.deployed = true, true, system{image: "from before"}, false
		}
		host.serviced = !host.adopted && s.chance(0.35)
		s.hosts, s.room.machines = append(s.hosts, host), append(s.room.machines, host.machine)
	}
	s.install()
	return s
}

// install starts an Ironic with an empty database.
func (s *simulation) install() {
	s.room.install(s.options)
	for _, host := range s.hosts {
		s.hide(host)
	}
}

// hide leaves some nodes out of lists, as some Ironics do.
func (s *simulation) hide(host *simulatedHost) {
	if s.chance(0.2) && !host.allocated {
		s.room.fake.HideFromLists(host.key)
	}
}

func (s *simulation) chance(p float64) bool { return s.random.Float64() < p }

func (s *simulation) logf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, time.Now().Format("15:04:05.0 ")+fmt.Sprintf(format, args...))
}

func (s *simulation) failf(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("seed %d: %s\n%s", s.seed, fmt.Sprintf(format, args...), strings.Join(s.history, "\n"))
}

func (s *simulation) run() {
	s.converge()
	for range 3 {
		switch {
		case s.hosts[0].budget > 0 && s.chance(0.4):
			s.logf("change every image")
			s.upgrade()
		case s.hosts[0].serviced && s.chance(0.3):
			s.logf("change all firmware")
			s.flash()
		case s.chance(0.5):
			s.mishap()
		default:
			for _, host := range s.hosts {
				s.edit(host)
			}
		}
		s.converge()
	}
	s.logf("destroy")
	for _, host := range s.hosts {
		host.remove()
	}
	s.converge()
}

// converge applies in bad weather until that succeeds or passes, and checks the outcome.
func (s *simulation) converge() {
	if s.chance(0.15) {
		host := s.hosts[s.random.IntN(len(s.hosts))]
		_ = s.apply(s.badWeather(), planFlags{target: host.at(dependencyOrder[s.random.IntN(3)])})
	}
	succeeded := false
	for tries := 1 + s.random.IntN(2); tries > 0 && !succeeded; tries-- {
		s.breakAStep()
		succeeded = s.apply(s.badWeather(), planFlags{}) == nil
		time.Sleep(time.Duration(s.random.IntN(3)) * 20 * time.Second)
	}
	s.room.fake.ClearFaults()
	// The first may still meet the failure of a step that was already running.
	if !succeeded && s.try(planFlags{}) != nil {
		if err := s.try(planFlags{}); err != nil {
			s.failf("applying again does not converge: %v", err)
		}
	}
	settled := s.checkSuccess().isEmpty()

	for _, host := range s.hosts {
		if host.foreign && !host.adopted {
			s.provisionByHand(host, "deleted")
			// It may still be a member, if its deployment was only removed from state.
			s.room.call(s.t.Context(), http.MethodPatch, "/nodes/"+host.key, `[{"op": "remove", "path": "/extra/terraform_provider_ironic_rollout"}]`)
			settled = false
		}
		host.mayWrite, host.mayUndeploy, host.mayService, host.foreign = 0, 0, 0, host.adopted
		host.joined = host.budget > 0 && host.deployed
	}
	// Settings that waited for an undeploy may be due now, once.
	if !settled {
		if err := s.try(planFlags{}); err != nil || !s.checkSuccess().isEmpty() {
			s.failf("deferred work does not converge: %v", err)
		}
	}
}

func (s *simulation) badWeather() weather {
	bad := weather{faultRate: []float64{0, 0.2, 0.4}[s.random.IntN(3)], killed: s.chance(0.6)}
	if s.chance(0.2) {
		bad.outageAt = 1 + s.random.IntN(30)
	}
	if s.chance(0.2) {
		bad.strayAt = 1 + s.random.IntN([]int{6, 30}[s.random.IntN(2)])
	}
	if s.chance(0.1) {
		bad.redirect = []int{http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect}[s.random.IntN(3)]
	}
	if s.chance(0.6) {
		bad.cutAt = 1 + s.random.IntN([]int{6, 20, 120}[s.random.IntN(3)])
	}
	return bad
}

func (s *simulation) breakAStep() {
	if !s.chance(0.25) {
		return
	}
	steps := []fakeironic.Step{fakeironic.StepVerify, fakeironic.StepInspect, fakeironic.StepClean, fakeironic.StepDeploy, fakeironic.StepUndeploy, fakeironic.StepService}
	host, step := s.hosts[s.random.IntN(len(s.hosts))], steps[s.random.IntN(len(steps))]
	s.logf("%s: the next %s fails", host.key, step)
	s.room.fake.FailStep(fakeironic.StepFault{Node: host.key, Step: step, Message: "injected", Times: 1})
	if step == fakeironic.StepService && host.mayService+len(host.booting) > 0 {
		host.mayService++
	}
	// The fault may also hit a deploy that a cut run has left going.
	if (host.mayWrite > 0 || host.booting != "") && step == fakeironic.StepDeploy {
		host.mayWrite++
		host.mayUndeploy++
	}
}

func (s *simulation) start(bad weather) (context.Context, *plugin, *simulatedNetwork) {
	ctx, cancel := context.WithCancel(s.t.Context())
	random := rand.New(rand.NewPCG(s.random.Uint64(), 0)) //nolint:gosec // Runs must repeat.
	network := &simulatedNetwork{weather: bad, server: &s.room, logf: s.logf, cut: cancel, random: random}
	provider := arguments{"url": "http://ironic.invalid", "wait_for_images": false}
	if s.onLostHost != "" {
		provider["on_lost_host"] = s.onLostHost
	}
	return ctx, startPlugin(ctx, network, provider), network
}

func (s *simulation) configuration() configuration {
	config := configuration{}
	for _, host := range s.hosts {
		host.configure(config)
	}
	return config
}

// withUnknowns makes some values come from a data source that is read during apply.
func (s *simulation) withUnknowns(config configuration) configuration {
	for _, host := range s.hosts {
		unknowns := []struct{ resource, argument string }{{nodeType, "extra"}, {nodeType, "bmc"}, {deploymentType, "node_uuid"}}
		if host.serviced {
			unknowns = append(unknowns, struct{ resource, argument string }{nodeType, "firmware"})
		}
		if host.onChange != "replace" { // That one asks for a replacement whenever the content may change.
			unknowns = append(unknowns, []struct{ resource, argument string }{{deploymentType, "user_data"}, {deploymentType, "instance_info"}}...)
		}
		if host.budget > 0 {
			unknowns = append(unknowns, struct{ resource, argument string }{deploymentType, []string{"ready", "rollout"}[s.random.IntN(2)]})
		}
		unknown := unknowns[s.random.IntN(len(unknowns))]
		if block, configured := config[host.at(unknown.resource)]; configured && s.chance(0.2) {
			s.logf("%s: %s is not known until apply", host.key, unknown.argument)
			block.deferred = []string{unknown.argument}
			config[host.at(unknown.resource)] = block
		}
	}
	return config
}

func (s *simulation) plan(bad weather, flags planFlags, config configuration) (terraformPlan, error) {
	ctx, plugin, network := s.start(weather{faultRate: bad.faultRate, strayAt: bad.strayAt, redirect: bad.redirect})
	defer network.cut()
	return terraformPlans(ctx, plugin, s.state, config, flags)
}

func (s *simulation) applySaved(plan terraformPlan, bad weather) error {
	ctx, plugin, network := s.start(bad)
	defer network.cut()
	s.state = plan.refreshed
	defer s.judgeEvents(plan)
	return terraformApplies(ctx, plugin, plan, network.isDead)
}

// excused matches a failed step, and a group that such a step or a cut has left without room.
var excused = regexp.MustCompile(`injected|Group all may have`)

func (s *simulation) apply(bad weather, flags planFlags) error {
	config := s.configuration()
	if bad != (weather{}) {
		config = s.withUnknowns(config)
	}
	plan, err := s.plan(bad, flags, config)
	s.logf("  apply %+v in %+v, warned: %q", flags, bad, plan.warnings())
	refused := err != nil
	if !refused {
		err = s.applySaved(plan, bad)
	}
	s.logf("  result: %v", err)

	switch {
	case errors.Is(err, errInconsistent):
		s.failf("%v", err)
	case err != nil && !refused && bad != (weather{}) && bad.passes() && !excused.MatchString(err.Error()):
		s.failf("a passing fault failed the apply: %v", err)
	}
	return err
}
