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
	mu               sync.Mutex
	members          []Member
	failing          map[string]bool
	probes, mostDown int
	order            []string
}

func newSite(hosts int) *site {
	s := &site{failing: map[string]bool{}}
	for i := range hosts {
		name := fmt.Sprint("h", i)
		s.members = append(s.members, Member{UUID: name, Name: name, Membership: marker.Membership{Group: "g", TCP: name}, Status: ironic.Status{State: ironic.Active}})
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
		Members: func(context.Context, string) (members []Member, _ error) {
			s.with(func() { members = append(members, s.members...) })
			time.Sleep(100 * time.Millisecond)
			return members, nil
		},
		Probe: func(_ context.Context, check Check) (err error) {
			s.with(func() {
				if s.probes++; s.failing[check.TCP] {
					err = errors.New("refused")
				}
			})
			return err
		},
	}
}

// reimage takes a host down for ten minutes, in its turn.
func (s *site) reimage(ctx context.Context, run *Coordinator, i, budget int, outcome Outcome) error {
	member, name := &s.members[i], fmt.Sprint("h", i)
	end, err := run.Take(ctx, Host{
		UUID: name, Name: name, Settings: Settings{Group: "g", Budget: Budget{amount: budget}, Ready: Check{TCP: name}},
		Announce: func(_ context.Context, announcement string) error {
			s.with(func() { member.Announcement = announcement })
			return nil
		},
	})
	if err != nil {
		return err
	}
	s.with(func() {
		member.Status.State, member.Announcement, s.failing[name], s.order = ironic.Deploying, "", true, append(s.order, name)
		s.mostDown = max(s.mostDown, len(s.failing))
	})
	time.Sleep(10 * time.Minute)
	s.with(func() {
		if member.Status.State = ironic.Active; outcome == Up {
			delete(s.failing, name)
		}
	})
	end(outcome)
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

func TestQueueOutlastsTheTimeoutAndChecksAreShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(100)
		run := s.run()
		failures := together(100, func(i int) error { return s.reimage(t.Context(), run, i, 10, Up) })
		// Ten waves, and a look at each member before and after the announcements of each.
		if failures != "" || s.mostDown != 10 || s.probes > 2*10*100 {
			t.Errorf("%d were down at once, after %d checks: %s", s.mostDown, s.probes, failures)
		}
	})
}

func TestSeparateRunsShareOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(3)
		if failures := together(3, func(i int) error { return s.reimage(t.Context(), s.run(), i, 1, Up) }); failures != "" || s.mostDown != 1 {
			t.Errorf("%d were down at once: %s", s.mostDown, failures)
		}
	})
}

func TestAnnouncementOfAKilledRunLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := newSite(2), time.Now()
		s.members[1].Announcement = "killed"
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
		"the first failure stops the others": {nil, 3, Failed, 1, "", "the rollout of group g stopped at host"},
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
		err := flapping.AwaitReady(t.Context(), "h", Check{TCP: "h", Timeout: time.Minute})
		if err == nil || !strings.Contains(err.Error(), "host h is deployed, but was not ready within 1m0s. The last answer was: no leader") {
			t.Errorf("got %v", err)
		}
	})
}

func TestHostThatIsDrainedAndHadToWaitGoesNext(t *testing.T) {
	g := new(Coordinator).join(Host{UUID: "drained"})
	g.leave(Host{UUID: "drained", Settings: Settings{Before: []string{"drain"}}}, postponed)
	for uuid, want := range map[string]bool{"drained": true, "other": false} {
		if got := g.placeFor(Host{UUID: uuid}, &survey{}).free; got != want {
			t.Errorf("%s may go: %t", uuid, got)
		}
	}
}
