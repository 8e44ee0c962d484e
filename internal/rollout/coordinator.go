package rollout

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Coordinator gives out turns to the hosts of one run, and runs their checks and hooks. Runs do not share memory, so all
// that another run must know is in Ironic.
type Coordinator struct {
	// Members lists, as Ironic has them now, the members of a named group and the hosts with the given UUIDs.
	Members func(ctx context.Context, group string, uuids []string) ([]Member, error)
	// ChangeFounding stores another part in the marker of a member that Members has listed.
	ChangeFounding func(ctx context.Context, member Member, part marker.Founding) error
	// Probe tries a url or tcp check once.
	Probe    func(context.Context, Check) error
	Commands Commands
	Log      func(ctx context.Context, message string)

	mu     sync.Mutex
	runID  string
	groups map[string]*group
	// firstDeploys counts the first deploys that are under way, and mostFirstDeploys is its peak.
	firstDeploys, mostFirstDeploys int
}

// Host is a host that this run works on.
type Host struct {
	UUID, Name string
	Settings
	// Peers has, by UUID, the members of its group that the plan is about to work on. Terraform may not have started them yet.
	Peers map[string]marker.Membership
	// CannotWait makes Take fail where it would wait.
	CannotWait bool
	// TrustsIronic counts a member that cannot be checked as up if Ironic says that it runs. skip_hooks sets it.
	TrustsIronic bool
	// Announce stores a marker.Rollout's Announcement, or removes it if given "".
	Announce func(ctx context.Context, announcement string) error
}

// group is what this run knows of one group. The coordinator's lock guards it.
type group struct {
	*Coordinator
	name string
	// hosts holds, by UUID, the members whose configuration this run has. peers holds those that the plan recorded.
	hosts map[string]*Host
	peers map[string]marker.Membership
	// places holds, by UUID, the members that have a place from this run now. ended holds those whose turn is over.
	places map[string]*Place
	ended  map[string]ending
	// vacancies maps the UUIDs of hosts that have left the group to their names, until their replacements begin.
	vacancies map[string]string
	// changed is closed, and replaced, when a host joins or gives its place up.
	changed chan struct{}
	latest  *survey
	// stoppedBy names the first host that failed, or got no turn. turnFailed says that some host failed in its turn.
	stoppedBy  string
	turnFailed bool

	// hasRun is set once this run knows that the group has run, and founder once it knows that member's UUID.
	hasRun  bool
	founder string
	// election has one slot, which a host holds while it is being elected.
	election chan struct{}
}

// ending is how a turn of this run has left a host. It overrides the surveys that began before it.
type ending struct {
	at      time.Time
	outcome Outcome
}

func (c *Coordinator) logf(ctx context.Context, format string, args ...any) {
	if c.Log != nil {
		c.Log(ctx, fmt.Sprintf(format, args...))
	}
}

// Join tells the run of a host and its own check, so that the others can look at it.
func (c *Coordinator) Join(host Host) { c.join(host) }

// group returns what the run knows of a group. It is called with the lock held.
func (c *Coordinator) group(name string) *group {
	if c.groups == nil {
		c.groups, c.runID = map[string]*group{}, rand.Text()
	}
	g := c.groups[name]
	if g == nil {
		g = &group{
			Coordinator: c, name: name, changed: make(chan struct{}), election: make(chan struct{}, 1),
			hosts: map[string]*Host{}, peers: map[string]marker.Membership{}, places: map[string]*Place{}, vacancies: map[string]string{}, ended: map[string]ending{},
		}
		c.groups[name] = g
	}
	return g
}

func (c *Coordinator) join(host Host) *group {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.group(host.Group)
	maps.Copy(g.peers, host.Peers)
	if g.hosts[host.UUID] == nil {
		g.wake() // Its budget may be larger than the one that Ironic holds for it.
	}
	g.hosts[host.UUID] = &host
	return g
}

// title names the group in messages.
func (g *group) title() string {
	if g.name == "" {
		return "this run's hosts"
	}
	return "group " + g.name
}

// wake tells the waiting hosts to look again. It is called with the lock held.
func (g *group) wake() {
	close(g.changed)
	g.changed = make(chan struct{})
}

// Arrive is Hold for a first deploy. newcomer says that the node is no member yet, and so may fill the vacancy of a host
// that was replaced. A host without a named group that fills no vacancy gets a place that counts against no budget.
func (c *Coordinator) Arrive(host Host, newcomer bool) *Place {
	c.mu.Lock()
	var vacancy string
	g := c.groups[host.Group]
	if g != nil && g.vacancies[host.UUID] != "" {
		vacancy = host.UUID
	} else if g != nil && len(g.vacancies) > 0 && newcomer {
		vacancy = slices.Min(slices.Collect(maps.Keys(g.vacancies)))
	}
	if vacancy != "" {
		delete(g.vacancies, vacancy)
		g.places[host.UUID] = &Place{host: host, begun: true} // The vacancy must not be free for a moment.
	}
	c.mu.Unlock()
	if vacancy == "" && host.Group == "" {
		return new(Coordinator).Hold(host)
	}
	return c.Hold(host)
}

// CountFirstDeploy notes that a first deploy begins. The caller calls end when it is over, which returns the largest
// number that this run has had going at once.
func (c *Coordinator) CountFirstDeploy() (end func() int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.firstDeploys++
	c.mostFirstDeploys = max(c.mostFirstDeploys, c.firstDeploys)
	return func() int {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.firstDeploys--
		return c.mostFirstDeploys
	}
}
