// Package provision takes nodes to goals. A pure table gives the next step for
// each state, one loop runs it, and markers in Ironic let a later run find and
// finish what an earlier one began.
package provision

import (
	"context"
	"sync"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Run does the work of one Terraform run.
type Run struct {
	Client *ironic.Client
	// AwaitServed, if set, gets the URLs that a host is about to boot from,
	// and returns once those that it cares about are served.
	AwaitServed func(ctx context.Context, urls ...string) error
	// CheckServed, if set, fails at once for such a URL that is not served.
	CheckServed func(ctx context.Context, urls ...string) error
	Rollouts    *rollout.Coordinator

	Locks  Locks
	roster roster
	// turns holds the UUIDs of the members that may go down now.
	turns sync.Map
	// earlierStamps maps a moment after this run serviced or rescued a host to the moment before.
	earlierStamps sync.Map
}
