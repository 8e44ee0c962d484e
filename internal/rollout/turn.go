package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Host is a member that wants a turn.
type Host struct {
	UUID, Name string
	Settings
	// Newcomer says that its node is not a member yet.
	Newcomer bool
	// Impatient fails where it would wait.
	Impatient bool
	// Rehearse, if set, makes the checks that come before the host goes down.
	Rehearse func(context.Context) error
	// Announce stores a Member.Announcement, or removes it if given "".
	Announce func(ctx context.Context, announcement string) error
}

// Take returns once a running host may go down. The caller must call end.
//
// A run first holds a place among its own hosts. It then announces the host in
// Ironic and looks at the group again, so of two runs at least one sees the other.
func (c *Coordinator) Take(ctx context.Context, host Host) (end func(Outcome), err error) {
	g := c.join(host)
	defer func() {
		switch {
		case err == nil:
		case host.Impatient: // The host that took its place must go on.
			g.leave(host, untouched)
		default:
			g.leave(host, Failed)
		}
	}()
	for prepared := false; ; prepared = true {
		if err := g.awaitPlace(ctx, host, prepared || len(host.Before) > 0); err != nil {
			return nil, err
		}
		if !prepared {
			if err := g.prepare(ctx, host); err != nil {
				return nil, err
			}
		}
		confirmed, err := g.confirm(ctx, host)
		if err != nil {
			return nil, err
		}
		if confirmed {
			c.logf(ctx, "it is the turn of %s in group %s", host.Name, host.Group)
			return func(outcome Outcome) { g.leave(host, outcome) }, nil
		}
		g.leave(host, postponed)
		// Two runs that have seen each other must not come back together.
		_ = web.Sleep(ctx, rand.N(slowestProbe)) //nolint:gosec // It only spreads them out.
	}
}

func (g *group) prepare(ctx context.Context, host Host) error {
	if host.Rehearse != nil {
		if err := host.Rehearse(ctx); err != nil {
			return err
		}
	}
	if len(host.Before) == 0 {
		return nil
	}
	g.logf(ctx, "running rollout.before for %s", host.Name)
	ctx, cancel := context.WithTimeout(ctx, host.Ready.timeout())
	defer cancel()
	if err := run(ctx, host.Before); err != nil {
		return fmt.Errorf("host %s was left running, because rollout.before failed: %w", host.Name, err)
	}
	return nil
}

func (g *group) confirm(ctx context.Context, host Host) (bool, error) {
	if err := host.Announce(ctx, g.runID); err != nil {
		return false, err
	}
	seen, err := g.surveySince(ctx, time.Now(), host.Ready.TLS)
	if err != nil {
		return false, err
	}
	g.mu.Lock()
	place := g.placeFor(host, seen)
	g.mu.Unlock()
	if place.free && !place.barred {
		return true, nil
	}
	return false, host.Announce(ctx, "")
}

// awaitPlace holds a place for the host. Unless careful, an old survey will do, since confirm looks again.
func (g *group) awaitPlace(ctx context.Context, host Host, careful bool) error {
	var since time.Time
	for stuckSince, logged := time.Now(), ""; ; {
		if careful {
			since = time.Now().Add(-probeInterval)
		}
		seen, err := g.surveySince(ctx, since, host.Ready.TLS)
		if err != nil {
			return err
		}

		g.mu.Lock()
		place, working, changed, stoppedBy := g.placeFor(host, seen), len(g.working), g.changed, g.stoppedBy
		if place.free && !place.barred {
			g.working[host.UUID] = host.Name
			delete(g.drained, host.UUID)
		}
		g.mu.Unlock()

		switch {
		case place.barred:
			return fmt.Errorf("host %s was left as it is, because the rollout of group %s stopped at host %s. Deal with that host's error, then apply again", host.Name, host.Group, stoppedBy)
		case place.free:
			return nil
		case !careful && working < place.budget:
			careful = true
			continue
		case host.Impatient || (working == 0 && time.Since(stuckSince) >= host.Ready.timeout()):
			return place.refusal(host)
		}
		if waitsFor := strings.Join(slices.Sorted(maps.Keys(place.down)), ", "); logged == "" || (working == 0 && waitsFor != logged) {
			g.logf(ctx, "%s waits for its turn in group %s; down: %s", host.Name, host.Group, waitsFor)
			logged = waitsFor
		}
		// While this run's own hosts fill the budget, only the end of a turn can free a place.
		pause := pace(stuckSince)
		if careful = working < place.budget || len(host.Before) > 0; working >= place.budget {
			pause = longestTimeout
		}
		select {
		case <-time.After(pause):
		case <-changed:
		case <-ctx.Done():
		}
		if working > 0 {
			stuckSince = time.Now()
		}
	}
}

// place says whether a host may go down now.
type place struct {
	// down maps the names of the members that count against the budget to the reasons.
	down            map[string]string
	members, budget int
	free            bool
	// barred says that the group has stopped. A host that is down already may still be repaired.
	barred bool
}

// placeFor lays what this run has done since a survey over it. It is called with the lock held.
func (g *group) placeFor(host Host, seen *survey) place {
	down, names := map[string]string{}, map[string]string{host.UUID: host.Name}
	for _, member := range seen.members {
		if names[member.UUID] = member.Name; member.down != "" {
			down[member.UUID] = member.down
		}
	}
	for uuid, ending := range g.ended {
		if ending.at.Before(seen.began) {
			continue
		}
		if names[uuid], down[uuid] = ending.name, "has just gone down"; ending.up {
			delete(down, uuid)
		}
	}
	for uuid, name := range g.awaited {
		names[uuid], down[uuid] = name, "is being replaced"
	}
	wasDown := down[host.UUID] != ""
	for uuid, name := range g.working {
		if uuid != host.UUID {
			names[uuid], down[uuid] = name, "is having its turn"
		}
	}

	found := place{down: map[string]string{}, members: len(names), budget: host.Budget.Of(len(names)), barred: g.stoppedBy != "" && !wasDown}
	for uuid, reason := range down {
		found.down[names[uuid]] = reason
	}
	yields := len(g.drained) > 0 && !g.drained[host.UUID]
	found.free = (len(down) < found.budget && !yields) || (wasDown && len(down) <= found.budget)
	return found
}

func (p place) refusal(host Host) error {
	const named = 10
	var text strings.Builder
	fmt.Fprintf(&text, "host %s was left as it is. Group %s may have %d of its %d hosts down, and has %d:\n", host.Name, host.Group, p.budget, p.members, len(p.down))
	for i, name := range slices.Sorted(maps.Keys(p.down)) {
		if i == named {
			fmt.Fprintf(&text, "\n- and %d more", len(p.down)-named)
			break
		}
		fmt.Fprintf(&text, "\n- %s %s", name, p.down[name])
	}
	switch {
	case host.Impatient:
		text.WriteString("\n\nA replacement cannot wait for its turn, so replace one host at a time")
	case len(p.down) > p.budget:
		text.WriteString("\n\nWith more down than that, none is touched: the check itself may be what is broken. Correct ready, or repair those hosts, or raise max_unavailable")
	default:
		text.WriteString("\n\nRepair that, then apply again. If this apply repairs it, -parallelism has held that back: apply again. " +
			`If a host has left the group for good, see "Members" in the upgrade guide`)
	}
	return errors.New(text.String())
}
