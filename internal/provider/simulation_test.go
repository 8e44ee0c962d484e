package provider

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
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

type simulation struct {
	t      *testing.T
	seed   uint64
	random *rand.Rand
	fake   *fakeironic.Server
	hosts  []*simulatedHost
	state  *terraformState

	judged    int               // Disk events already accounted for.
	lastEvent map[string]string // By host.

	mu      sync.Mutex
	history []string
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Runs must repeat.
	stepTimes := []time.Duration{0, 300 * time.Millisecond, 3 * time.Second, time.Minute}
	s := &simulation{t: t, seed: seed, random: random, state: &terraformState{instances: map[address]instance{}}, lastEvent: map[string]string{}}
	s.fake = fakeironic.New(fakeironic.Options{StepTime: stepTimes[random.IntN(len(stepTimes))], RichInspection: s.chance(0.5), PageLimit: 2 + random.IntN(8)})
	for i := range []int{1, 1, 1, 1, 1, 1, 1, 2, 2, 5}[random.IntN(10)] {
		host := &simulatedHost{
			name: fmt.Sprint("host-", i), enrolled: true, deployed: true, mayWrite: 1,
			inspect: s.chance(0.5), available: s.chance(0.7), bios: random.IntN(2), retries: random.IntN(2),
			onChange: []string{"replace", "rebuild"}[random.IntN(2)],
		}
		if s.chance(0.2) {
			s.fake.HideFromLists(host.name)
		}
		s.hosts = append(s.hosts, host)
	}
	return s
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
		for _, host := range s.hosts {
			s.edit(host)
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
	succeeded := false
	for tries := 1 + s.random.IntN(2); tries > 0 && !succeeded; tries-- {
		s.breakAStep()
		succeeded = s.apply(s.badWeather()) == nil
		time.Sleep(time.Duration(s.random.IntN(3)) * 20 * time.Second)
	}
	s.fake.ClearFaults()
	// The first may still meet the failure of a step that was already running.
	if !succeeded && s.apply(weather{}) != nil {
		if err := s.apply(weather{}); err != nil {
			s.failf("applying again does not converge: %v", err)
		}
	}
	settled := s.checkSuccess().isEmpty()

	for _, host := range s.hosts {
		if host.foreign {
			s.provisionByHand(host, "deleted")
			settled = false
		}
		host.mayWrite, host.mayUndeploy, host.foreign = 0, 0, false
	}
	// Settings that waited for an undeploy may be due now, once.
	if !settled {
		if err := s.apply(weather{}); err != nil || !s.checkSuccess().isEmpty() {
			s.failf("deferred work does not converge: %v", err)
		}
	}
}

func (s *simulation) badWeather() weather {
	bad := weather{faultRate: []float64{0, 0.2, 0.4}[s.random.IntN(3)], killed: s.chance(0.6)}
	if s.chance(0.2) {
		bad.outageAt = 1 + s.random.IntN(30)
	}
	if s.chance(0.7) {
		bad.cutAt = 1 + s.random.IntN([]int{6, 20, 120}[s.random.IntN(3)])
	}
	return bad
}

func (s *simulation) breakAStep() {
	if !s.chance(0.25) {
		return
	}
	steps := []fakeironic.Step{fakeironic.StepVerify, fakeironic.StepInspect, fakeironic.StepClean, fakeironic.StepDeploy, fakeironic.StepUndeploy}
	host, step := s.hosts[s.random.IntN(len(s.hosts))], steps[s.random.IntN(len(steps))]
	s.logf("%s: the next %s fails", host.name, step)
	s.fake.FailStep(fakeironic.StepFault{Node: host.name, Step: step, Message: "injected", Times: 1})
	if host.mayWrite > 0 && step == fakeironic.StepDeploy {
		host.mayWrite++
		host.mayUndeploy++
	}
}

func (s *simulation) start(bad weather) (context.Context, *plugin, *simulatedNetwork) {
	ctx, cancel := context.WithCancel(s.t.Context())
	random := rand.New(rand.NewPCG(s.random.Uint64(), 0)) //nolint:gosec // Runs must repeat.
	network := &simulatedNetwork{weather: bad, server: s.fake, logf: s.logf, cut: cancel, random: random}
	return ctx, startPlugin(ctx, network), network
}

func (s *simulation) plan(bad weather) (terraformPlan, error) {
	ctx, plugin, network := s.start(weather{faultRate: bad.faultRate})
	defer network.cut()
	var names []string
	config := map[string]hostConfig{}
	for _, host := range s.hosts {
		names, config[host.name] = append(names, host.name), host.config()
	}
	return terraformPlans(ctx, plugin, s.state, names, config)
}

func (s *simulation) apply(bad weather) error {
	plan, err := s.plan(bad)
	s.logf("  apply in %+v, warned: %q", bad, plan.warnings)
	if err == nil {
		ctx, plugin, network := s.start(bad)
		defer network.cut()
		s.state = plan.refreshed
		err = terraformApplies(ctx, plugin, plan, network.isDead)
	}
	s.logf("  result: %v", err)
	s.judgeDiskEvents(plan)

	switch {
	case errors.Is(err, errInconsistent):
		s.failf("%v", err)
	case err != nil && bad.cutAt == 0 && bad.faultRate <= 0.2 && !strings.Contains(err.Error(), "injected"):
		s.failf("a passing fault failed the apply: %v", err)
	}
	return err
}

// judgeDiskEvents checks that each was announced, and that an edit called for it.
func (s *simulation) judgeDiskEvents(plan terraformPlan) {
	events := s.fake.DiskEvents()
	for _, event := range events[s.judged:] {
		host := s.hosts[slices.IndexFunc(s.hosts, func(host *simulatedHost) bool { return host.name == event.NodeName })]
		warned := slices.ContainsFunc(plan.warnings, func(warning string) bool { return strings.Contains(warning, host.name+" will be") })
		amidUndeploy := s.lastEvent[host.name] == fakeironic.DiskUndeploy
		endsAnUndeploy := amidUndeploy && event.Kind == fakeironic.DiskClean
		s.lastEvent[host.name] = event.Kind
		s.logf("  %s: disk event %s", host.name, event.Kind)

		switch event.Kind {
		case fakeironic.DiskDeploy, fakeironic.DiskRebuild:
			host.mayWrite--
		case fakeironic.DiskUndeploy:
			if !amidUndeploy { // With no cleaning in between, this repeats one that failed.
				host.mayUndeploy--
			}
		}
		switch {
		case host.foreign:
			s.failf("%s of someone else's system on %s", event.Kind, host.name)
		case !warned && !endsAnUndeploy:
			s.failf("the plan did not announce the %s of %s", event.Kind, host.name)
		case host.mayWrite < 0 || host.mayUndeploy < 0:
			s.failf("no edit called for this %s of %s", event.Kind, host.name)
		}
	}
	s.judged = len(events)
}

// checkSuccess compares Ironic with the configuration, and returns the next plan.
func (s *simulation) checkSuccess() terraformPlan {
	wantNodes := 0
	for _, host := range s.hosts {
		fields, exists := s.fake.Node(host.name)
		if exists != host.enrolled {
			s.failf("%s exists: %t, but is configured: %t", host.name, exists, host.enrolled)
		}
		if exists {
			wantNodes++
			s.checkHost(host, fields)
		}
	}
	if listed, _ := s.byHand(http.MethodGet, "/nodes", "")["nodes"].([]any); len(listed) > wantNodes {
		s.failf("there are orphans: %v", listed)
	}

	plan, err := s.plan(weather{})
	for _, change := range plan.hosts {
		// A node that has just lost its deployment may have flags left to meet.
		deferred := change.deployment.set == nil
		if err != nil || change.deployment.writes || change.deployment.destroys || change.node.destroys || (change.node.writes && !deferred) {
			s.failf("the plan for %s is not empty after a success: %v", change.node.at.host, err)
		}
	}
	return plan
}

func (s *simulation) checkHost(host *simulatedHost, node ironic.Document) {
	expect := func(what string, got, want any) {
		if ironic.Text(got) != ironic.Text(want) {
			s.failf("after a success, the %s of %s is %v, not %v", what, host.name, got, want)
		}
	}
	expect("password", node.Object("driver_info")["redfish_password"], fmt.Sprint("password-", host.password))
	expect("extra", without(node.Object("extra"), "terraform_provider_ironic"), host.config().node["extra"])
	expect("UEFI capability", strings.Contains(node.Object("properties").Text("capabilities"), "boot_mode:uefi"), true)
	expect("occupancy", ironic.State(node.Text("provision_state")).Deployed(), host.deployed || host.foreign)
	if node.Text("fault") == "" {
		expect("maintenance", node["maintenance"], false)
	}

	var ours []string
	ports, _ := s.byHand(http.MethodGet, "/ports?detail=true&node="+host.name, "")["ports"].([]any)
	for _, listed := range ports {
		if port, _ := listed.(map[string]any); strings.HasPrefix(ironic.Text(port["address"]), host.address()[:14]) {
			ours = append(ours, fmt.Sprint(port["address"], " ", port["pxe_enabled"]))
		}
	}
	expect("list of ports", ours, []string{fmt.Sprint(host.address(), " ", host.pxe%2 == 0)})

	if host.deployed {
		info := node.Object("instance_info")
		expect("state", node["provision_state"], "active")
		expect("image", info["image_source"], host.imageURL())
		expect("user data", info.Object("configdrive")["user_data"], fmt.Sprint("user data ", host.userData))
	}
}
