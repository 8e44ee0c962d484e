package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

var (
	schedules   = flag.Uint64("schedules", 8, "how many seeds TestSimulation runs")
	showHistory = flag.Bool("history", false, "with -v, print the history of a schedule that passes too")
)

// TestSimulation drives the whole provider against the fake on a virtual clock,
// with random configurations, edits, faults and kills, and checks its promises
// after every command. A seed fixes those choices but not the order in which
// hosts' requests interleave, so a failure also prints all that happened.
func TestSimulation(t *testing.T) {
	for seed := range *schedules {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := newSimulation(t, seed)
				s.pickFleet()
				s.run()
			})
		})
	}
}

func TestServicingThatWasKilledEndsWithAReadyHost(t *testing.T) {
	for request := 1; request <= 16; request++ {
		t.Run(fmt.Sprint("request=", request), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := newSimulation(t, 0)
				s.options.StepTime = 3 * time.Second
				s.addHost(s.addWorkspace(), nodeSettings{enrolled: true, available: true, serviced: true}, deploymentSettings{deployed: true, check: "tcp", budget: 1})
				s.install()
				s.applyUntilDone()
				s.settle()
				s.flash()
				_ = s.apply(func() weather { return weather{cutAt: request, killed: true} }, planFlags{})
				if err := s.try(planFlags{}); err != nil {
					s.failf("applying again fails: %v", err)
				}
				s.checkSuccess()
			})
		})
	}
}

// simulation is one schedule.
type simulation struct {
	t          *testing.T
	seed       uint64
	random     *rand.Rand
	options    fakeironic.Options
	room       machineRoom
	hosts      hostList
	workspaces []*workspace

	onLostHost string
	// episode names what the operator is doing.
	episode string
	// troubled is set while something other than the weather may rightly fail an apply.
	troubled bool
	// groupIsDestroyed is set while the last members leave together.
	groupIsDestroyed bool
	// foundings counts the systems that were told to found the group.
	foundings int
	// objections are the judge's, to the last command.
	objections []string

	mu      sync.Mutex
	history []string
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // Runs must repeat.
	s.room.logf = s.logf
	return s
}

// run is short, because the framework makes each call to the provider costly: a fleet is
// created, one or two things happen to it, and sometimes it is destroyed.
func (s *simulation) run() {
	s.install()
	for _, space := range s.workspaces {
		s.logf("%s: %s", space.name, space.describe())
	}
	s.create()
	for range pick(s, 1, 1, 1, 1, 1, 1, 2) {
		s.episode = ""
		pick(s, s.editEachHost, s.editEachHost, s.changeFleet, s.changeFleet, s.mishap, s.mishap, s.sickHost, s.sickHost, s.badImage)()
	}
	if s.chance(0.15) {
		s.destroy()
	}
	if *showHistory {
		s.t.Log(strings.Join(s.history, "\n"))
	}
}

func (s *simulation) create() {
	s.begin("create")
	switch roll := s.random.Float64(); {
	case roll < 0.05:
		s.restoreOlderDatabase()
	case roll < 0.25:
		s.converge()
	default:
		s.applyUntilDone()
		s.settle()
	}
}

// destroy takes one workspace at a time. No failing check or hook may stop the last.
func (s *simulation) destroy() {
	for i, space := range s.workspaces {
		s.episode = ""
		s.begin("destroy " + space.name)
		s.groupIsDestroyed = i == len(s.workspaces)-1
		for _, host := range space.hosts {
			if s.groupIsDestroyed && host.deployed && s.chance(0.3) {
				s.logf("%s: it is down, and its hooks fail", host.key)
				host.upAt, host.failingHook = time.Time{}, afterHook
			}
			host.remove()
		}
		s.converge()
	}
}

// option is something that may happen next.
type option struct {
	name     string
	possible bool
	take     func()
}

// choose takes one of the options that are possible, if there is any. subject is for the history.
func (s *simulation) choose(subject string, options []option) {
	for _, i := range s.random.Perm(len(options)) {
		if options[i].possible {
			s.begin(subject + ": " + options[i].name)
			options[i].take()
			return
		}
	}
}

func (s *simulation) chance(p float64) bool { return s.random.Float64() < p }

func pick[T any](s *simulation, from ...T) T { return from[s.random.IntN(len(from))] }
