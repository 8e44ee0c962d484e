// Package planner gathers the facts that internal/plan decides from. Terraform plans each resource on its own, so the
// planner keeps a ledger of the whole plan. It also asks Ironic what state cannot say, runs those checks of the
// preflight that are possible at plan time, and writes the plan's record for apply.
package planner

import (
	"context"
	"errors"
	"sync"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
)

// ErrProviderUnknown is for work that cannot wait until the provider's configuration is known.
var ErrProviderUnknown = errors.New("this needs Ironic now, but the provider's arguments depend on resources that do not exist yet. Apply those first, with -target")

// Planner serves one plan, or one apply, of one configured provider.
type Planner struct {
	Policy plan.Policy
	// Client is nil while the provider's configuration is not known.
	Client *ironic.Client
	Caches *imagecache.Caches
	// Bootstrap is nil without bootstrap_provisioning_ip.
	Bootstrap *bootimage.Host
	Record    *planrecord.Folder

	ledger ledger
	fleet  fleet
	// members holds all of Ironic's nodes. groupEnds lists them once, before the first member of a group is destroyed.
	members []*ironic.Node
	// outcomes holds an *outcome for each key of once.
	outcomes sync.Map
}

type outcome struct {
	done chan struct{}
	err  error
}

// once shares one piece of work between all the resources that need it.
func (p *Planner) once(key string, work func() error) error {
	stored, begun := p.outcomes.LoadOrStore(key, &outcome{done: make(chan struct{})})
	shared, _ := stored.(*outcome)
	if !begun {
		shared.err = work()
		close(shared.done)
	}
	<-shared.done
	return shared.err
}

// Memo travels in a plan's private state. Terraform hands it from the first half
// of a replacement's plan to the second, and from there to the destroy.
type Memo[Notes any] struct {
	// Prior is the ledger's key for the resource that the plan started from.
	Prior  string      `json:"prior,omitempty"`
	Method plan.Method `json:"step,omitempty"`
	// Creates is set in the plan of a create. In a replacement, Terraform gives the destroy this memo in place of the old
	// resource's private state. So Removes carries the private state of each resource that the create may replace.
	Creates bool             `json:"creates,omitempty"`
	Removes map[string]Notes `json:"removes,omitempty"`
	// Node and HandOn are from the plan of a deployment's create. Node is empty if it was not known.
	Node   string        `json:"node,omitempty"`
	HandOn marker.HandOn `json:"hand_on,omitempty"`
	// Adjusts is as in plan.Decision.
	Adjusts bool `json:"adjusts,omitempty"`
	// Plan is set in the plan of a destroy. It is the ID under which the plan's record holds the other hosts of the same
	// plan.
	Plan string `json:"plan,omitempty"`
	// Promises names the resources whose create half was planned as part of this replacement. Terraform plans that create
	// again after the destroy, and it must get the same disk_action.
	Promises []string `json:"promises,omitempty"`
}

// Reaches reports whether Ironic answers. A plan that only creates resources works without Ironic.
func (p *Planner) Reaches(ctx context.Context) bool {
	if p.Client == nil {
		return false
	}
	return p.Client.HasConnected() || p.once("reach", func() error {
		if !p.Client.Answers(ctx) {
			return errNoAnswer
		}
		return nil
	}) == nil
}

var errNoAnswer = errors.New("no answer")

// lookUp returns nil if Ironic cannot be asked.
func (p *Planner) lookUp(ctx context.Context, id string) (*ironic.Node, error) {
	if !p.Reaches(ctx) {
		return nil, nil
	}
	node, err := p.Client.ForRefresh().RefreshNode(ctx, id)
	if err == nil {
		p.Saw(node)
	}
	return node, err
}
