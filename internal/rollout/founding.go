package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// This file decides which member, if any, is told to found its group. A second founding would split a cluster, so every
// doubt ends in no founder.

// NoteRun tells the run that a group has run. It remembers that even after the members that knew it have left.
func (c *Coordinator) NoteRun(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.group(name).hasRun = true
}

// Passes reports whether a host has a check, and passes it now.
func (c *Coordinator) Passes(ctx context.Context, host Host) bool {
	return host.Ready.IsSet() && c.probe(ctx, host.Name, host.UUID, host.Ready, 1) == nil
}

// Elect returns the part of a host that is about to be written. It calls stand to store Candidate and then Founder
// in the host's marker. The caller stores any other part.
//
// A host first stores that it is a candidate, and then looks at the group afresh, so of two runs at least one sees the other.
func (c *Coordinator) Elect(ctx context.Context, host Host, stand func(context.Context, marker.Founding) error) (marker.Founding, error) {
	g := c.join(host)
	for began := time.Now(); ; {
		part, obstacle, err := g.elect(ctx, host, stand)
		switch {
		case err != nil:
			return marker.HasRun, fmt.Errorf("host %s was not written, because the founder of %s could not be chosen: %w", host.Name, g.title(), err)
		case obstacle == "":
			return part, nil
		case time.Since(began) >= arrivalPatience || web.Sleep(ctx, pace(began)) != nil:
			return marker.HasRun, fmt.Errorf("host %s was not written. It would found %s, but %s", host.Name, g.title(), obstacle)
		}
	}
}

// elect is one try. obstacle says why the host can neither found nor follow yet.
func (g *group) elect(ctx context.Context, host Host, stand func(context.Context, marker.Founding) error) (part marker.Founding, obstacle string, err error) {
	select {
	case g.election <- struct{}{}:
		defer func() { <-g.election }()
	case <-ctx.Done():
		return part, "", ctx.Err()
	}
	// What the run has learnt spares each further member a listing of the fleet. It can only deny a host the founding.
	g.mu.Lock()
	hasRun, founder := g.hasRun, g.founder
	g.mu.Unlock()
	switch {
	case hasRun:
		return marker.HasRun, "", nil
	case founder != "" && founder != host.UUID:
		return marker.Follower, "", nil
	}

	seen, err := g.ballot(ctx, host.UUID)
	if err == nil && seen.isOpen() {
		if err = stand(ctx, marker.Candidate); err == nil {
			seen, err = g.ballot(ctx, host.UUID)
		}
	}
	if err != nil {
		return part, "", err
	}
	rival, contested := seen.other(marker.Candidate)
	switch elected, hasFounder := seen.other(marker.Founder); {
	case seen.hasRun():
		g.NoteRun(g.name)
		return marker.HasRun, "", nil
	case hasFounder:
		g.noteFounder(elected.UUID)
		return marker.Follower, "", nil
	case seen.own.Founding == marker.Founder:
	case seen.own.Founding != marker.Candidate, contested && rival.UUID < host.UUID:
		return marker.Follower, "", nil
	case contested: // The rival may have looked before this host stood, so it must be seen to withdraw.
		return part, "another run has begun to make " + rival.Name + " the founder. Apply the configuration of that host again, and then this one", nil
	}
	return g.confirm(ctx, host, seen, stand)
}

// confirm makes a host the founder, unless another member serves. An earlier founder may have started the group
// while no run was watching.
func (g *group) confirm(ctx context.Context, host Host, seen ballot, stand func(context.Context, marker.Founding) error) (part marker.Founding, obstacle string, err error) {
	for _, member := range seen.others {
		if member.Status.State != ironic.Active {
			continue
		}
		switch check, known := g.checkFor(member, host); {
		case !known:
			obstacle = member.Name + " cannot be checked by this run, so the group may be running already.\n\n" + ShareChecks
		case !check.IsSet() || g.probe(ctx, member.Name, member.UUID, check, 1) == nil:
			g.NoteRun(g.name)
			return marker.HasRun, "", nil
		}
	}
	if obstacle != "" || ctx.Err() != nil {
		return part, obstacle, ctx.Err()
	}
	if err := g.withdrawRights(ctx, seen); err != nil {
		return part, "", err
	}
	if err := stand(ctx, marker.Founder); err != nil {
		return part, "", err
	}
	g.noteFounder(host.UUID)
	g.logf(ctx, "%s is the founder of %s", host.Name, g.title())
	return marker.Founder, "", nil
}

func (g *group) checkFor(member Member, asking Host) (check Check, known bool) {
	g.mu.Lock()
	configured := g.hosts[member.UUID]
	g.mu.Unlock()
	if configured != nil && configured.Ready.IsSet() {
		return configured.Ready, true
	}
	return checkOf(member, asking)
}

func (g *group) noteFounder(uuid string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.founder = uuid
}

// withdrawRights leaves no other member with the right to a founder.
func (g *group) withdrawRights(ctx context.Context, seen ballot) error {
	for _, member := range seen.others {
		if member.Founding.AllowsFounder() {
			if err := g.ChangeFounding(ctx, member, marker.Follower); err != nil {
				return err
			}
		}
	}
	return nil
}

// Bequeath passes on what a member knows of its group's founding. It is called once the host runs nothing, and before
// its marker goes.
func (c *Coordinator) Bequeath(ctx context.Context, name, uuid string) error {
	c.mu.Lock()
	g := c.group(name)
	if g.founder == uuid {
		g.founder = ""
	}
	c.mu.Unlock()
	seen, err := g.ballot(ctx, uuid)
	switch {
	case err != nil:
		return fmt.Errorf("cannot list the members of %s: %w", g.title(), err)
	case seen.hasRun():
		c.NoteRun(name)
		return g.withdrawRights(ctx, seen)
	case !seen.own.Founding.AllowsFounder() || len(seen.others) == 0 || slices.ContainsFunc(seen.others, allowsFounder):
		return nil
	}
	// Ironic takes no patch during a step, so a member that is in none is asked first.
	heir := slices.IndexFunc(seen.others, func(member Member) bool { return member.Status.Running() == "" })
	return g.ChangeFounding(ctx, seen.others[max(heir, 0)], marker.Vacancy)
}

// ballot is a group's markers, as one host sees them. own is the zero value if that host is no member yet.
type ballot struct {
	own    Member
	others []Member
}

func (g *group) ballot(ctx context.Context, uuid string) (seen ballot, err error) {
	members, err := g.Members(ctx, g.name, []string{uuid})
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.UUID, b.UUID) })
	for _, member := range members {
		switch {
		case member.Group != g.name:
		case member.UUID == uuid:
			seen.own = member
		default:
			seen.others = append(seen.others, member)
		}
	}
	return seen, err
}

func allowsFounder(member Member) bool { return member.Founding.AllowsFounder() }

func (b ballot) members() []Member {
	if b.own.UUID == "" {
		return b.others
	}
	return append([]Member{b.own}, b.others...)
}

func (b ballot) hasRun() bool {
	return slices.ContainsFunc(b.members(), func(member Member) bool { return !member.Founding.IsPending() })
}

// isOpen reports whether a host may become a candidate: the group has no members, or its founder has left unready.
func (b ballot) isOpen() bool {
	members := b.members()
	taken := slices.ContainsFunc(members, func(member Member) bool {
		return member.Founding == marker.Candidate || member.Founding == marker.Founder
	})
	return len(members) == 0 || (!b.hasRun() && !taken && slices.ContainsFunc(members, allowsFounder))
}

// other returns the other member with this part that has the lowest UUID.
func (b ballot) other(part marker.Founding) (member Member, found bool) {
	at := slices.IndexFunc(b.others, func(member Member) bool { return member.Founding == part })
	if at < 0 {
		return Member{}, false
	}
	return b.others[at], true
}
