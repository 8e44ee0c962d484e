package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	// Before a turn, every member of a group of up to smallGroup is checked. In a larger group, each turn checks the members
	// that have not passed yet, and the rechecksPerTurn that passed longest ago. That keeps the checks for each host from
	// growing with the fleet.
	smallGroup      = 16
	rechecksPerTurn = 4
	probesAtOnce    = 64
)

// survey is one look at a whole group, which all its waiting hosts share.
type survey struct {
	began time.Time
	// thorough says that checks had to pass steadily, so a host may go down on this survey's word. Any other survey only
	// tells waiting hosts whether to try.
	thorough bool
	// The other fields are set once done is closed.
	done    chan struct{}
	members []surveyed
	err     error
}

type surveyed struct {
	Member
	// down says why the member counts against the budget, or is empty.
	down string
	// announced and unchecked say that it counts only because of another run's announcement, or for want of a check.
	announced, unchecked bool
	// steadyAt is when its check last held steadily. It is zero if the check has failed since, or the node has changed.
	steadyAt time.Time
	// announcedAt is when its present announcement was first seen.
	announcedAt time.Time
	// check is the member's check, or nil until it is known. It is kept between surveys because comparing its digest is
	// slow.
	check *Check
}

// surveySince returns a survey that began no earlier than a time. Hosts that ask during one share the next.
func (g *group) surveySince(ctx context.Context, since time.Time, asking Host, thorough bool) (*survey, error) {
	serves := func(s *survey) bool { return !s.began.Before(since) && (s.thorough || !thorough) }
	for {
		g.mu.Lock()
		current, previous := g.latest, g.latest
		if current == nil || (current.isDone() && (!serves(current) || current.err != nil)) {
			current = &survey{began: time.Now(), thorough: thorough, done: make(chan struct{})}
			g.latest = current
		}
		g.mu.Unlock()

		if current != previous {
			current.members, current.err = g.look(ctx, previous, asking, thorough)
			close(current.done)
			return current, current.err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-current.done:
		}
		if serves(current) {
			return current, current.err
		}
	}
}

func (s *survey) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (g *group) look(ctx context.Context, previous *survey, asking Host, thorough bool) ([]surveyed, error) {
	g.mu.Lock()
	uuids := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(g.hosts)), maps.Keys(g.peers)))))
	g.mu.Unlock()
	if g.name == "" && len(uuids) == 1 {
		return nil, nil
	}
	members, err := g.Members(ctx, g.name, uuids)
	if err != nil {
		return nil, fmt.Errorf("cannot list the members of %s: %w", g.title(), err)
	}

	found, passes := g.carryOver(members, previous), 1
	if thorough {
		passes = steadyPasses
	}
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for _, member := range g.dueForCheck(found, thorough) {
		probes.Go(func() error {
			g.check(ctx, member, asking, passes)
			return nil
		})
	}
	_ = probes.Wait() // They return no error.
	return found, ctx.Err()
}

// carryOver judges each member by what Ironic says, and keeps what earlier surveys found of one that has not changed.
func (g *group) carryOver(members []Member, previous *survey) []surveyed {
	earlier := map[string]surveyed{}
	if previous != nil {
		for _, member := range previous.members {
			earlier[member.UUID] = member
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	found := make([]surveyed, len(members))
	for i, member := range members {
		if planned, isPeer := g.peers[member.UUID]; isPeer {
			member.Membership = planned
		}
		entry, before := surveyed{Member: member, announcedAt: time.Now()}, earlier[member.UUID]
		if before.Membership == member.Membership {
			entry.check = before.check
		}
		if configured := g.hosts[member.UUID]; configured != nil && configured.Ready.IsSet() {
			entry.check = &configured.Ready
		}
		if before.Status == member.Status {
			entry.steadyAt = before.steadyAt
		}
		if before.Announcement == member.Announcement {
			entry.announcedAt = before.announcedAt
		}
		foreign := member.Announcement != "" && !strings.HasPrefix(member.Announcement, g.runID)
		if entry.down = entry.downWhateverItsCheck(); entry.down == "" && foreign && time.Since(entry.announcedAt) < announcementLifetime {
			entry.down, entry.announced = "is about to be taken down by another run", true
		}
		found[i] = entry
	}
	return found
}

// dueForCheck returns the members that have not passed steadily yet. A thorough survey adds those that passed longest ago.
func (g *group) dueForCheck(found []surveyed, thorough bool) (due []*surveyed) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var passed []*surveyed
	rechecks := 0
	for _, place := range g.places {
		if !place.begun {
			rechecks += rechecksPerTurn
		}
	}
	if len(found) <= smallGroup {
		rechecks = smallGroup
	}
	for i := range found {
		switch member, place := &found[i], g.places[found[i].UUID]; {
		case member.down != "" || (place != nil && place.begun):
		case member.steadyAt.IsZero():
			due = append(due, member)
		case thorough && place == nil:
			passed = append(passed, member)
		}
	}
	slices.SortStableFunc(passed, func(a, b *surveyed) int { return a.steadyAt.Compare(b.steadyAt) })
	return append(due, passed[:min(len(passed), rechecks)]...)
}

// check sets a member's verdict from its check.
func (g *group) check(ctx context.Context, member *surveyed, asking Host, passes int) {
	member.steadyAt = time.Time{}
	if member.check == nil {
		check, known := checkOf(member.Member, asking)
		if !known {
			member.down, member.unchecked = "cannot be checked by this run", true
			return
		}
		member.check = &check
	}
	if !member.check.IsSet() {
		member.down = member.downForIronic()
	} else if err := g.probe(ctx, member.Name, member.UUID, *member.check, passes); err != nil {
		member.down = "fails its check (" + err.Error() + ")"
	} else if passes == steadyPasses {
		member.steadyAt = time.Now()
	}
}

func (m Member) downWhateverItsCheck() string {
	switch status := m.Status; {
	case status.State != ironic.Active:
		return fmt.Sprintf("is %q", status.State)
	case status.TargetPowerState != "":
		return "is changing its power state"
	default:
		return ""
	}
}

// downForIronic judges a member that has no check.
func (m Member) downForIronic() string {
	switch {
	case !m.Status.RunsItsSystem():
		return "is powered off"
	case m.Unfinished:
		return "has not been seen ready since its last deploy"
	default:
		return ""
	}
}
