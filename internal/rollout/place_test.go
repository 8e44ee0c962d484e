package rollout

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// site stands in for Ironic and the hosts of group g.
type site struct {
	mu                       sync.Mutex
	members                  []Member
	failing                  map[string]bool
	probes, inTurn, mostDown int
	// drain is how long rollout.before takes, and flapping names a host that passes one check in five.
	drain, timeout time.Duration
	flapping       string
	flaps          int
	order          []string
}

func newSite(hosts int) *site {
	s := &site{failing: map[string]bool{}}
	for i := range hosts {
		name := fmt.Sprint("h", i)
		s.members = append(s.members, Member{UUID: name, Name: name, Rollout: marker.Rollout{Membership: settingsOf(name, 1).Membership()}, Status: ironic.Status{State: ironic.Active}})
	}
	return s
}

func (s *site) with(use func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use()
}

// run is one Terraform process.
func (s *site) run() *Coordinator {
	return &Coordinator{
		Members: func(context.Context, string, []string) (members []Member, _ error) {
			s.with(func() { members = append(members, s.members...) })
			time.Sleep(100 * time.Millisecond)
			return members, nil
		},
		Probe: func(_ context.Context, check Check) (err error) {
			s.with(func() {
				if check.TCP == s.flapping {
					s.flaps++
				}
				if s.probes++; s.failing[check.TCP] || (check.TCP == s.flapping && s.flaps%5 != 1) {
					err = errors.New("refused")
				}
			})
			return err
		},
	}
}

func settingsOf(name string, budget int) Settings {
	return Settings{HasRollout: true, Group: "g", Budget: Budget{amount: budget}, Ready: Check{TCP: name}}
}

func (s *site) setBudget(budget int) {
	for i := range s.members {
		s.members[i].Membership = settingsOf(s.members[i].Name, budget).Membership()
	}
}

// reimage takes a host down for ten minutes, in its turn.
func (s *site) reimage(ctx context.Context, run *Coordinator, i, budget int, outcome Outcome) error {
	member, name := &s.members[i], fmt.Sprint("h", i)
	settings := settingsOf(name, budget)
	settings.Ready.Timeout = s.timeout
	place, err := run.Take(ctx, Host{
		UUID: name, Name: name, Settings: settings,
		Announce: func(_ context.Context, announcement string) error {
			s.with(func() { member.Announcement = announcement })
			return nil
		},
	})
	if err != nil {
		return err
	}
	s.with(func() {
		s.inTurn++
		s.order, s.mostDown = append(s.order, name), max(s.mostDown, s.inTurn)
	})
	if time.Sleep(s.drain); s.drain > 0 {
		if err := place.Confirm(ctx); err != nil {
			place.Withdraw(ctx)
			place.End(Failed)
			return err
		}
	}
	place.Begin()
	s.with(func() { member.Status.State, member.Announcement, s.failing[name] = ironic.Deploying, "", true })
	time.Sleep(10 * time.Minute)
	s.with(func() {
		s.inTurn--
		if member.Status.State, member.Status.StateChangedAt = ironic.Active, "later"; outcome == Up {
			delete(s.failing, name)
		}
	})
	place.End(outcome)
	return nil
}

// together returns the errors of the first hosts' work, done side by side, as one text.
func together(hosts int, work func(i int) error) string {
	failures := make([]error, hosts)
	var all sync.WaitGroup
	for i := range hosts {
		all.Go(func() { failures[i] = work(i) })
	}
	all.Wait()
	return strings.TrimPrefix(fmt.Sprint(errors.Join(failures...)), "<nil>")
}

func TestChecksForEachHostDoNotGrowWithTheGroup(t *testing.T) {
	// Each host is probed once, then steadily before the first turn and after its own, and each turn rechecks a few.
	const most = 1 + steadyPasses*(2+rechecksPerTurn)
	for budget, sizes := range map[int][]int{1: {50, 100}, 10: {50, 500}} {
		perHost := map[int]float64{}
		for _, hosts := range sizes {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(hosts)
				s.setBudget(budget)
				run, next := s.run(), make(chan int, hosts)
				for i := range hosts {
					next <- i
				}
				close(next)
				// Terraform starts ten at a time.
				failures := together(10, func(int) (err error) {
					for i := range next {
						err = errors.Join(err, s.reimage(t.Context(), run, i, budget, Up))
					}
					return err
				})
				if perHost[hosts] = float64(s.probes) / float64(hosts); failures != "" || s.mostDown != budget {
					t.Errorf("%d were down at once: %s", s.mostDown, failures)
				}
			})
		}
		if t.Logf("under a budget of %d, the checks for each host were %v", budget, perHost); max(perHost[sizes[0]], perHost[sizes[1]]) > most {
			t.Errorf("that is more than %d", most)
		}
	}
}

func TestMemberThatPassesNowAndThenIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(3)
		s.flapping = "h2"
		if err := s.reimage(t.Context(), s.run(), 0, 1, Up); len(s.order) > 0 || !strings.Contains(fmt.Sprint(err), "h2 fails its check") {
			t.Errorf("the turns were %v, and the error: %v", s.order, err)
		}
	})
}

func TestMemberThatFailsDuringADrainKeepsTheHostUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(3)
		s.drain = time.Minute
		time.AfterFunc(30*time.Second, func() { s.with(func() { s.failing["h2"] = true }) })
		err := s.reimage(t.Context(), s.run(), 0, 1, Up)
		if s.members[0].Status.StateChangedAt != "" || s.members[0].Announcement != "" || !strings.Contains(fmt.Sprint(err), "rollout.before has run, but host h0 was left as it is") {
			t.Errorf("the host is %+v, and the error: %v", s.members[0], err)
		}
	})
}

func TestSeparateRunsShareOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(3)
		// A drain outlasts an announcement that is not renewed, and the smallest of the budgets counts.
		s.drain = 3 * announcementLifetime
		if failures := together(3, func(i int) error { return s.reimage(t.Context(), s.run(), i, 1+i, Up) }); failures != "" || s.mostDown != 1 {
			t.Errorf("%d were down at once: %s", s.mostDown, failures)
		}
	})
}

func TestAnnouncementOfAKilledRunLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := newSite(2), time.Now()
		s.members[1].Announcement, s.timeout = "killed", time.Second
		if err := s.reimage(t.Context(), s.run(), 0, 1, Up); err != nil || time.Since(began) < 10*time.Minute+announcementLifetime {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}

func TestWhoGoes(t *testing.T) {
	for name, row := range map[string]struct {
		failing      []string
		planned      int
		outcome      Outcome
		turns        int
		first, error string
	}{
		"a member that is down goes first":   {[]string{"h2"}, 3, Up, 3, "h2", ""},
		"one that is down outside the plan":  {[]string{"h2"}, 2, Up, 0, "", "- h2 fails its check (refused)"},
		"more down than the budget":          {[]string{"h0", "h1", "h2"}, 3, Up, 0, "", "the check itself may be what is broken"},
		"the first failure stops the others": {nil, 3, Failed, 1, "", "the turns of group g stopped at host"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(3)
				for _, name := range row.failing {
					s.failing[name] = true
				}
				run := s.run()
				failures := together(row.planned, func(i int) error { return s.reimage(t.Context(), run, i, 1, row.outcome) })
				if len(s.order) != row.turns || (row.first != "" && s.order[0] != row.first) || !strings.Contains(failures, row.error) || (row.error == "") != (failures == "") {
					t.Errorf("the turns were %v, and the errors: %s", s.order, failures)
				}
			})
		})
	}
}

func TestReadyMustHoldSteadily(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		probes := 0
		flapping := &Coordinator{Probe: func(context.Context, Check) error {
			if probes++; probes%steadyPasses == 0 {
				return errors.New("no leader")
			}
			return nil
		}}
		err := flapping.AwaitReady(t.Context(), Host{Name: "h", Settings: Settings{Ready: Check{TCP: "h", Timeout: time.Minute}}})
		if err == nil || !strings.Contains(err.Error(), "host h is deployed, but was not ready within 1m0s. The last answer was: no leader") {
			t.Errorf("got %v", err)
		}
	})
}

// Under -parallelism=1, Terraform may start the member with the unfinished turn only after another has waited for it in vain.
func TestAnUnfinishedTurnGoesOnAfterARefusalButNotAfterAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(3)
		s.members[0].Turn, s.members[0].Hooks = marker.ToRemove, marker.HasHooks
		failed := s.run()
		failed.Hold(Host{UUID: "h2", Name: "h2", Settings: settingsOf("h2", 1)}).End(Failed)
		if err := s.reimage(t.Context(), failed, 0, 1, Up); !strings.Contains(fmt.Sprint(err), "stopped at host h2") {
			t.Errorf("after a failed turn: %v", err)
		}

		refused := s.run()
		if err := s.reimage(t.Context(), refused, 1, 1, Up); !strings.Contains(fmt.Sprint(err), "h0 has not finished its last turn") {
			t.Errorf("the host that waits: %v", err)
		}
		if err := s.reimage(t.Context(), refused, 0, 1, Up); err != nil {
			t.Errorf("after a refusal: %v", err)
		}
	})
}

func TestHostsThatWaitForTheSameMemberGiveUp(t *testing.T) {
	for name, row := range map[string]struct {
		budget int
		sicken func(*site)
	}{
		"it flaps": {1, func(s *site) { s.flapping = "h3" }},
		"it fails during their drains": {2, func(s *site) {
			s.drain = 2 * time.Minute
			time.AfterFunc(time.Minute, func() { s.with(func() { s.failing["h3"] = true }) })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(4)
				s.timeout = 5 * time.Minute
				s.setBudget(row.budget)
				row.sicken(s)
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				run := s.run()
				var hosts sync.WaitGroup
				for i := range 3 {
					hosts.Go(func() {
						if err := s.reimage(ctx, run, i, row.budget, Up); err == nil || ctx.Err() != nil {
							t.Errorf("h%d should have been refused after its timeout: %v", i, err)
						}
					})
				}
				hosts.Wait()
			})
		})
	}
}
