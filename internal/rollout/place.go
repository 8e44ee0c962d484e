package rollout

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// announcementLifetime is how long an announcement that does not change counts. After that its run is taken to be dead.
	announcementLifetime = time.Minute
	announcementRenewal  = announcementLifetime / 4
	// arrivalPatience is how long a host waits for members that cannot be checked. Terraform may yet start on those members,
	// which gives the run their checks.
	arrivalPatience = time.Minute
)

// Place is a host's share of its group's budget.
type Place struct {
	group *group
	host  Host
	// wasDown says that the host counted against the budget before it had the place.
	wasDown bool
	// stalled says that the host holds the place and still waits for room. The others take that for no progress, or
	// hosts that wait for the same member would keep each other waiting for ever.
	stalled bool
	// begun says that the host's verbs are being sent.
	begun bool
	// stopRenewal is set while the announcement is being renewed.
	stopRenewal func()
}

// Outcome is how a turn has ended.
type Outcome int

// The outcomes.
const (
	// Up means that the host serves again.
	Up Outcome = iota
	// Down means that the host is meant to stay down, as after a power off.
	Down
	// Left means that the host is no member any more.
	Left
	// Replaced means that the host has left, and that it counts as down until another is deployed in its stead.
	Replaced
	// Failed stops the group.
	Failed
	// givenBack is for a place whose host was not touched.
	givenBack
)

// Hold gives a place at once, to a host that is down already. Others wait for it as for any turn.
func (c *Coordinator) Hold(host Host) *Place {
	place := &Place{group: c.join(host), host: host, wasDown: true, begun: true}
	c.mu.Lock()
	defer c.mu.Unlock()
	place.group.places[host.UUID] = place
	return place
}

// Take returns once a running host has a place. The caller must end it.
//
// A run first holds the place among its own hosts. It then announces the host in Ironic
// and looks at the group afresh, so of two runs at least one sees the other.
func (c *Coordinator) Take(ctx context.Context, host Host) (_ *Place, err error) {
	place, wait := &Place{group: c.join(host), host: host, stalled: true}, newWaiting()
	defer func() {
		if err != nil {
			place.refused(ctx)
		}
	}()
	for {
		if err := place.await(ctx, wait); err != nil {
			return nil, err
		}
		if err := place.announce(ctx); err != nil {
			return nil, err
		}
		room, err := place.lookAfresh(ctx)
		if err != nil {
			return nil, err
		}
		if room.free {
			place.wasDown = room.wasDown
			place.setStalled(false)
			c.logf(ctx, "it is the turn of %s among %s", host.Name, place.group.title())
			return place, nil
		}
		if err := wait.failure(room, host); err != nil {
			return nil, err
		}
		place.Withdraw(ctx)
		place.End(givenBack)
		// Two runs that have seen each other must not come back together.
		_ = web.Sleep(ctx, rand.N(slowestProbe)) //nolint:gosec // It only spreads them out.
	}
}

// refused ends the place of a host that gets no turn. It stops the group too, since the others would wait just as long
// for the same answer. It does not if the host could not wait, because the others can.
func (p *Place) refused(ctx context.Context) {
	p.Withdraw(ctx)
	p.End(givenBack)
	if !p.host.CannotWait {
		p.group.stop(p.host.Name, givenBack)
	}
}

// await waits for room, and reserves the place within this run. It uses the last survey where it can, so Take looks
// afresh afterwards.
func (p *Place) await(ctx context.Context, wait *waiting) error {
	g := p.group
	for since := (time.Time{}); ; {
		seen, err := g.surveySince(ctx, since, p.host, false)
		if err != nil {
			return err
		}
		g.mu.Lock()
		room, changed := g.roomFor(p.host, seen), g.changed
		if room.free {
			g.places[p.host.UUID] = p
		}
		g.mu.Unlock()

		switch {
		case room.free:
			return nil
		case since.IsZero() && !room.fullOfOwn && !room.stopped:
			since = time.Now().Add(-probeInterval) // An old survey may hold a member that has recovered since.
			continue
		}
		if err := wait.failure(room, p.host); err != nil {
			return err
		}
		if err := wait.pause(ctx, g, room, p.host, changed); err != nil {
			return err
		}
		since = time.Time{}
	}
}

func (p *Place) lookAfresh(ctx context.Context) (room, error) {
	seen, err := p.group.surveySince(ctx, time.Now(), p.host, true)
	if err != nil {
		return room{}, err
	}
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	return p.group.roomFor(p.host, seen), nil
}

// Confirm looks at the other members again, after rollout.before. The host may be drained
// by now, so it keeps its place while it waits for them.
func (p *Place) Confirm(ctx context.Context) error {
	defer p.setStalled(false)
	for wait := newWaiting(); !p.wasDown; {
		room, err := p.lookAfresh(ctx)
		if err != nil || (room.othersLeaveRoom && !room.stopped) {
			return err
		}
		p.setStalled(true)
		room.fullOfOwn = false // The places that fill the budget may all be waiting here.
		if err := wait.failure(room, p.host); err != nil {
			return fmt.Errorf("rollout.before has run, but %w", err)
		}
		if err := wait.pause(ctx, p.group, room, p.host, nil); err != nil {
			return err
		}
	}
	return nil
}

func (p *Place) setStalled(stalled bool) {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	if p.stalled != stalled {
		p.stalled = stalled
		p.group.wake()
	}
}

// announce tells other runs of the place, and goes on doing so until the verbs begin.
func (p *Place) announce(ctx context.Context) error {
	if p.group.name == "" {
		return nil
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	p.stopRenewal = func() {
		close(stop)
		<-stopped
	}
	err := p.host.Announce(ctx, p.group.runID)
	go func() {
		defer close(stopped)
		for renewal := 1; ; renewal++ {
			select {
			case <-stop:
				return
			case <-time.After(announcementRenewal):
				// If this fails for long, Confirm sees the run that has taken the place meanwhile.
				_ = p.host.Announce(ctx, fmt.Sprint(p.group.runID, "/", renewal))
			}
		}
	}()
	return err
}

// endRenewal reports whether the place was being announced.
func (p *Place) endRenewal() bool {
	stop := p.stopRenewal
	if p.stopRenewal = nil; stop != nil {
		stop()
	}
	return stop != nil
}

// Withdraw takes back the announcement of a place whose verbs have not begun.
func (p *Place) Withdraw(ctx context.Context) {
	if p.endRenewal() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = p.host.Announce(ctx, "") // Left there, it lapses.
	}
}

// Begin says that the verbs follow. From then on, the node's own state tells other runs that the host is down.
func (p *Place) Begin() {
	p.endRenewal()
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	p.begun = true
}

// End gives the place up.
func (p *Place) End(outcome Outcome) {
	g, uuid := p.group, p.host.UUID
	if outcome == Failed {
		g.stop(p.host.Name, Failed)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.places, uuid)
	if p.begun {
		g.ended[uuid] = ending{at: time.Now(), outcome: outcome}
	}
	if outcome == Replaced {
		g.vacancies[uuid] = p.host.Name
	}
	g.wake()
}

func (g *group) stop(by string, outcome Outcome) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.turnFailed = g.turnFailed || outcome == Failed
	if g.stoppedBy == "" {
		g.stoppedBy = by
		g.wake()
	}
}
