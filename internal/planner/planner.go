// Package planner gathers the facts that internal/plan decides from. Terraform
// plans each resource on its own, so it keeps a ledger of the whole plan, asks
// Ironic what state cannot say, and makes the part of the preflight that a plan can.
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
	// members is every node, as it was before the first destroy of a member.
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
	// Creates is set in the plan of a create. Terraform then shows the destroy no
	// other private state, so Removes has that of each resource that it may be for.
	Creates bool             `json:"creates,omitempty"`
	Removes map[string]Notes `json:"removes,omitempty"`
	// Node and HandOn are from the plan of a deployment's create. Node is empty if it was not known.
	Node   string        `json:"node,omitempty"`
	HandOn marker.HandOn `json:"hand_on,omitempty"`
	// Adjusts is as in plan.Decision.
	Adjusts bool `json:"adjusts,omitempty"`
	// Plan is set in the plan of a destroy, and finds the others of that plan in its record.
	Plan string `json:"plan,omitempty"`
	// Promises name the host whose create was planned as a reimage.
	Promises []string `json:"promises,omitempty"`
}

// Reaches reports whether Ironic can be asked. A plan of new resources does without it.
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
