package rollout

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// passLifetime is how long a passed check stands for its member.
	passLifetime = 5 * time.Second
	// announcementLifetime is far longer than a run takes from its announcement to its verb.
	announcementLifetime = time.Minute
	probesAtOnce         = 32
)

// survey is one look at a whole group, which all its waiting hosts share.
type survey struct {
	began time.Time
	// The other fields are set once done is closed.
	done    chan struct{}
	members []surveyed
	err     error
}

type surveyed struct {
	Member
	// down says why the member counts against the budget, or is empty.
	down string
	// passedAt is when its check last passed, and announcedAt when its announcement was first seen.
	passedAt, announcedAt time.Time
}

// surveySince returns a survey that began no earlier than a time. Hosts that ask during one share the next.
func (g *group) surveySince(ctx context.Context, since time.Time, certificates web.TLS) (*survey, error) {
	for {
		g.mu.Lock()
		current, previous := g.latest, g.latest
		if current == nil || (current.isDone() && (current.began.Before(since) || current.err != nil)) {
			current = &survey{began: time.Now(), done: make(chan struct{})}
			g.latest = current
		}
		g.mu.Unlock()

		if current != previous {
			current.members, current.err = g.look(ctx, previous, certificates)
			close(current.done)
			return current, current.err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-current.done:
		}
		if !current.began.Before(since) {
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

func (g *group) look(ctx context.Context, previous *survey, certificates web.TLS) ([]surveyed, error) {
	members, err := g.Members(ctx, g.name)
	if err != nil {
		return nil, fmt.Errorf("cannot list the members of group %s: %w", g.name, err)
	}
	earlier := map[string]surveyed{}
	if previous != nil {
		for _, member := range previous.members {
			earlier[member.UUID] = member
		}
	}

	found := make([]surveyed, len(members))
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, member := range members {
		found[i] = surveyed{Member: member, announcedAt: time.Now()}
		if before := earlier[member.UUID]; before.Member == member {
			found[i].passedAt, found[i].announcedAt = before.passedAt, before.announcedAt
		}
		g.mu.Lock()
		check, configured := g.checks[member.UUID]
		g.mu.Unlock()
		if !configured {
			check = StoredSettings(member.Membership, certificates).Ready
		}
		probes.Go(func() error {
			found[i].down = g.judge(ctx, &found[i], check)
			return nil
		})
	}
	_ = probes.Wait() // They return no error.
	return found, ctx.Err()
}

// judge returns why a member is down, or "".
func (g *group) judge(ctx context.Context, member *surveyed, check Check) string {
	status, probe := member.Status, g.Probe
	switch {
	case status.State != ironic.Active:
		return fmt.Sprintf("is %q", status.State)
	case status.TargetPowerState != "":
		return "is changing its power state"
	case member.Announcement != "" && member.Announcement != g.runID && time.Since(member.announcedAt) < announcementLifetime:
		return "is about to be taken down by another run"
	case !check.IsSet() && status.PowerState == string(ironic.VerbPowerOff):
		return "is powered off"
	case !check.IsSet() && member.Unfinished:
		return "has not been seen ready since its last deploy"
	case !check.IsSet() || time.Since(member.passedAt) < passLifetime:
		return ""
	case member.Unfinished:
		probe = g.probeSteadily
	}
	if member.Unfinished && g.isWorking(member.UUID) {
		return "is not ready yet" // Its own resource is asking already.
	}
	if err := probe(ctx, check); err != nil {
		return "fails its check (" + err.Error() + ")"
	}
	member.passedAt = time.Now()
	return ""
}
