package rollout

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// Coordinator serves the hosts of one run. Runs do not share memory, so all that
// another must know is in Ironic.
type Coordinator struct {
	// Members lists a group as Ironic has it now.
	Members func(ctx context.Context, group string) ([]Member, error)
	Probe   func(context.Context, Check) error
	Log     func(ctx context.Context, message string)

	mu     sync.Mutex
	runID  string
	groups map[string]*group
	// firstDeploys counts those that are going, and mostFirstDeploys its peak.
	firstDeploys, mostFirstDeploys int
}

// group is what this run knows of one group. The coordinator's lock guards it.
type group struct {
	*Coordinator
	name string
	// checks holds those that this run has the configuration of, by UUID.
	checks map[string]Check
	// working maps the UUIDs of the hosts that this run has down to their names.
	working map[string]string
	ended   map[string]ending
	// awaited maps the UUIDs of hosts that have left the group to their names, until their replacements begin.
	awaited map[string]string
	// drained holds the hosts that have run their before command, and still wait. They go next.
	drained map[string]bool
	// changed is closed, and replaced, when a host leaves working.
	changed chan struct{}
	latest  *survey
	// stoppedBy names the first host that failed.
	stoppedBy string
}

// ending overrides the surveys that began before it.
type ending struct {
	at   time.Time
	name string
	up   bool
}

func (c *Coordinator) logf(ctx context.Context, format string, args ...any) {
	if c.Log != nil {
		c.Log(ctx, fmt.Sprintf(format, args...))
	}
}

// join notes a host's own check, which is better than what its membership can store.
func (c *Coordinator) join(host Host) *group {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups == nil {
		c.groups, c.runID = map[string]*group{}, rand.Text()
	}
	g := c.groups[host.Group]
	if g == nil {
		g = &group{
			Coordinator: c, name: host.Group, changed: make(chan struct{}),
			checks: map[string]Check{}, working: map[string]string{}, awaited: map[string]string{}, ended: map[string]ending{}, drained: map[string]bool{},
		}
		c.groups[host.Group] = g
	}
	g.checks[host.UUID] = host.Ready
	return g
}

func (g *group) isWorking(uuid string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.working[uuid] != ""
}

// Outcome is how a host's work has ended.
type Outcome int

// The outcomes.
const (
	Up Outcome = iota
	// Down is meant, as after a power off.
	Down
	// Failed stops the group.
	Failed
	// untouched gives a place back for good, and postponed until there is room again.
	untouched
	postponed
)

func (g *group) leave(host Host, outcome Outcome) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.working, host.UUID)
	delete(g.drained, host.UUID)
	if outcome == postponed && len(host.Before) > 0 {
		g.drained[host.UUID] = true
	}
	if outcome != untouched && outcome != postponed {
		g.ended[host.UUID] = ending{at: time.Now(), name: host.Name, up: outcome == Up}
	}
	if outcome == Failed && g.stoppedBy == "" {
		g.stoppedBy = host.Name
	}
	close(g.changed)
	g.changed = make(chan struct{})
}

// Resume is for a host that is down already, and so needs no turn. Others wait for it as for one.
func (c *Coordinator) Resume(host Host) (end func(Outcome)) {
	g := c.join(host)
	c.mu.Lock()
	defer c.mu.Unlock()
	g.working[host.UUID] = host.Name
	return func(outcome Outcome) { g.leave(host, outcome) }
}

// AwaitReplacement is for a member that leaves, and whose replacement is on a node that is not known yet.
// It counts as down until its node, or one that is new to the group, begins a first deploy.
func (c *Coordinator) AwaitReplacement(host Host) {
	g := c.join(host)
	c.mu.Lock()
	defer c.mu.Unlock()
	g.awaited[host.UUID] = host.Name
}

// FirstDeploy is Resume for a host that runs nothing yet. end returns the most
// first deploys that this run has had going at once.
func (c *Coordinator) FirstDeploy(host Host) (end func(Outcome) int) {
	leave := c.Resume(host)
	c.mu.Lock()
	defer c.mu.Unlock()
	awaited := c.groups[host.Group].awaited
	if _, returns := awaited[host.UUID]; returns {
		delete(awaited, host.UUID)
	} else if len(awaited) > 0 && host.Newcomer {
		delete(awaited, slices.Min(slices.Collect(maps.Keys(awaited))))
	}
	c.firstDeploys++
	c.mostFirstDeploys = max(c.mostFirstDeploys, c.firstDeploys)
	return func(outcome Outcome) int {
		leave(outcome)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.firstDeploys--
		return c.mostFirstDeploys
	}
}
