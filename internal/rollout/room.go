package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// room says whether a host may go down now.
type room struct {
	title string
	// down maps the names of the other members that count against the budget to the reasons.
	down            map[string]string
	members, budget int
	// wasDown says that the host itself counts already.
	wasDown               bool
	othersLeaveRoom, free bool
	// fullOfOwn says that this run's own places fill the budget. working says that another host of this run is in its turn.
	fullOfOwn, working bool
	// onlyUnchecked says that there would be room if the members that cannot be checked were up.
	onlyUnchecked bool
	// announced says that another run holds a place.
	announced bool
	// stopped says that an earlier failure bars the host. stoppedBy names the host that failed.
	stopped   bool
	stoppedBy string
}

// standing is one member's part in the budget.
type standing struct {
	name string
	// down says why the member counts, or is empty.
	down string
	// waits says that the member still runs, and counts only because it holds a place. unchecked says that it counts only
	// because it cannot be checked. unfinished is Member.Unfinished.
	waits, unchecked, unfinished bool
}

// owesHook reports whether a member's last turn was cut before its rollout.after.
func (m surveyed) owesHook() bool { return m.Turn != "" && m.Hooks == marker.HasHooks }

func (s *survey) owesHook(host Host) bool {
	return slices.ContainsFunc(s.members, func(member surveyed) bool { return member.UUID == host.UUID && member.owesHook() })
}

// standings returns each member's standing by UUID: what a survey found, corrected by what this run has done since. It
// is called with the lock held.
func (g *group) standings(asking Host, seen *survey) map[string]standing {
	all := map[string]standing{asking.UUID: {name: asking.Name}}
	askingOwes := seen.owesHook(asking)
	for _, member := range seen.members {
		entry := standing{name: member.Name, down: member.down, waits: member.announced, unchecked: member.unchecked, unfinished: member.Unfinished}
		// A member that cannot be checked is judged by its state in Ironic under skip_hooks, and in a group with no name. Such a
		// group has only hosts that this run will work on, and each is checked once Terraform starts on it.
		if member.unchecked && (asking.TrustsIronic || g.name == "") {
			entry.down, entry.unchecked = member.downForIronic(), false
		}
		// A member whose turn was cut may still be drained, so it goes before the others. Two such members do not wait for each other.
		if entry.down == "" && member.owesHook() && !askingOwes {
			entry.down, entry.waits = "has not finished its last turn", true
		}
		all[member.UUID] = entry
	}
	for uuid, ending := range g.ended {
		switch name := g.hosts[uuid].Name; {
		case ending.outcome == Left || ending.outcome == Replaced:
			delete(all, uuid)
		case ending.at.Before(seen.began):
		case ending.outcome == Up:
			all[uuid] = standing{name: name}
		default:
			all[uuid] = standing{name: name, down: "has just gone down"}
		}
	}
	for uuid, name := range g.vacancies {
		all[uuid] = standing{name: name, down: "is being replaced"}
	}
	for uuid, place := range g.places {
		if uuid != asking.UUID {
			all[uuid] = standing{name: place.host.Name, down: "is having its turn", waits: !place.begun && (all[uuid].down == "" || all[uuid].waits)}
		}
	}
	return all
}

// roomFor works out whether a host may go down now. It is called with the lock held.
func (g *group) roomFor(host Host, seen *survey) room {
	all := g.standings(host, seen)
	own := all[host.UUID]
	found := room{title: g.title(), down: map[string]string{}, members: len(all), wasDown: own.down != "" && !own.unchecked && !own.waits, stoppedBy: g.stoppedBy}
	found.budget = g.smallestBudget(host, seen, len(all))
	found.announced = slices.ContainsFunc(seen.members, func(member surveyed) bool { return member.announced })
	waiting, unchecked, ownPlaces := 0, 0, 0
	for uuid, member := range all {
		if uuid == host.UUID || member.down == "" {
			continue
		}
		found.down[member.name] = member.down
		if member.waits {
			waiting++
		}
		if member.unchecked {
			unchecked++
		}
		if place := g.places[uuid]; place != nil {
			ownPlaces, found.working = ownPlaces+1, found.working || !place.stalled
		}
	}
	others := len(found.down)
	found.othersLeaveRoom, found.fullOfOwn = others < found.budget, ownPlaces >= found.budget
	found.onlyUnchecked = unchecked > 0 && others-unchecked < found.budget
	// A host that gave up waiting may have waited for this one's unfinished turn, which Terraform had not started yet.
	// To bar that turn would repeat in every apply.
	found.stopped = g.stoppedBy != "" && !found.wasDown && (g.turnFailed || !seen.owesHook(host))
	// A host that is down already may be repaired, ahead of the hosts that only hold a place. But if too many members fail
	// their checks, the check itself may be broken and the host may be serving. Then it goes only if it has never been ready
	// on its present system.
	repairs := found.wasDown && (own.unfinished || others-waiting-unchecked < found.budget)
	found.free = repairs || (found.othersLeaveRoom && !found.stopped)
	return found
}

// smallestBudget returns the smallest max_unavailable among the members, as a number of hosts. It is called with the
// lock held.
func (g *group) smallestBudget(host Host, seen *survey, members int) int {
	budget := host.Budget.Of(members)
	for _, member := range seen.members {
		settings := StoredSettings(member.Membership)
		if configured := g.hosts[member.UUID]; configured != nil {
			settings = configured.Settings
		}
		budget = min(budget, settings.Budget.Of(members))
	}
	return budget
}

// waiting follows one host's wait for room.
type waiting struct {
	// stuckSince is when this run last had another host in its turn.
	stuckSince time.Time
	logged     string
}

func newWaiting() *waiting { return &waiting{stuckSince: time.Now()} }

// failure returns an error once waiting for room is of no use.
func (w *waiting) failure(r room, host Host) error {
	patience := host.Ready.timeout()
	if r.onlyUnchecked {
		patience = min(patience, arrivalPatience)
	}
	if r.announced {
		patience = max(patience, announcementLifetime+2*slowestProbe) // The run that made it may be dead.
	}
	switch {
	case r.stopped:
		return fmt.Errorf("host %s was left as it is, because the turns of %s stopped at host %s. Deal with that host's error, then apply again", host.Name, r.title, r.stoppedBy)
	case host.CannotWait || (!r.working && time.Since(w.stuckSince) >= patience):
		return r.refusal(host)
	default:
		return nil
	}
}

// pause waits until there may be room: a turn of this run has ended, or it is time for another survey.
func (w *waiting) pause(ctx context.Context, g *group, r room, host Host, changed <-chan struct{}) error {
	if waitsFor := strings.Join(slices.Sorted(maps.Keys(r.down)), ", "); w.logged == "" || (!r.working && waitsFor != w.logged) {
		g.logf(ctx, "%s waits for its turn among %s; down: %s", host.Name, r.title, waitsFor)
		w.logged = waitsFor
	}
	// While this run's own hosts fill the budget, only the end of a turn can free a place.
	var again <-chan time.Time
	if !r.fullOfOwn {
		again = time.After(pace(w.stuckSince))
	}
	select {
	case <-again:
	case <-changed:
	case <-ctx.Done():
		return fmt.Errorf("host %s was left as it is, since its wait for a turn was cut short: %w", host.Name, ctx.Err())
	}
	if r.working {
		w.stuckSince = time.Now()
	}
	return nil
}

func (r room) refusal(host Host) error {
	const named = 10
	var text strings.Builder
	fmt.Fprintf(&text, "host %s was left as it is. Among %s, %d of %d may be down, and these count as down:\n", host.Name, r.title, r.budget, r.members)
	for i, name := range slices.Sorted(maps.Keys(r.down)) {
		if i == named {
			fmt.Fprintf(&text, "\n- and %d more", len(r.down)-named)
			break
		}
		fmt.Fprintf(&text, "\n- %s %s", name, r.down[name])
	}
	switch {
	case host.CannotWait:
		text.WriteString("\n\nTerraform destroys this deployment before it does anything else, so the host cannot wait for its turn. Replace one host at a time")
	case r.onlyUnchecked:
		text.WriteString("\n\n" + ShareChecks)
	case r.announced:
		text.WriteString("\n\nAnother run is working on the group. Apply again once it has ended")
	case r.wasDown:
		text.WriteString("\n\nThis host fails its check too. With so many down the check itself may be what is broken, so none is touched. " +
			"Correct ready, or repair those hosts, or raise rollout.max_unavailable")
	default:
		text.WriteString("\n\nRepair that host, then apply again. If this same apply is meant to repair it, Terraform may have held it back because of -parallelism, " +
			`and applying again goes on from there. If it has left for good, see "Members" in the upgrade guide`)
	}
	return errors.New(text.String())
}

// ShareChecks is the advice in errors about a member that cannot be checked.
const ShareChecks = "Ironic holds no command, secret or certificate, so a member that the run does not work on is checked with those of the host that waits. " +
	"Give all members the same ready.command, which gets IRONIC_NODE_NAME and IRONIC_NODE_UUID, or the same login, query and certificates for ready.url. Apply that on its own first"
