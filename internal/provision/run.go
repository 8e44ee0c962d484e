// Package provision takes nodes to goals. A pure table gives the next instruction for
// each state, and one loop follows it. The gate decides whether a verb may be sent, and
// the turn decides when. The packages below it do the work of each kind of resource.
package provision

import (
	"context"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Images looks at the file that instance_info names as image_source, once for each run.
type Images interface {
	// Describe reads its header, and fails if it can be seen not to boot.
	Describe(ctx context.Context, info ironic.Document) (plan.ImageFacts, error)
	// Verify is Describe, and also fails if the image can be seen not to have its checksum.
	Verify(ctx context.Context, info ironic.Document) error
}

// Run is what the resources of one Terraform run share.
type Run struct {
	Client *ironic.Client
	// AwaitServed gets the URLs that a host is about to boot from,
	// and returns once those that it cares about are served.
	AwaitServed func(ctx context.Context, urls ...string) error
	// CheckServed fails for a URL that is not served now. Unlike AwaitServed, it does not wait.
	CheckServed CheckServed
	Images      Images
	// AgentLog, if set, returns the telling lines of the log that Ironic collected from a node's agent after the given time.
	AgentLog func(ctx context.Context, nodeUUID string, after time.Time) []string
	Rollouts *rollout.Coordinator
	// HasCacheToken says that the provider has the token that "bootstrap init" puts into provider.env.
	HasCacheToken bool

	Locks  Locks
	roster roster
	// turns holds the UUIDs of the hosts that may go down now.
	turns sync.Map
	// nodeWork holds, by UUID, the *NodeWork that waits for the turn of the host's deployment.
	nodeWork sync.Map
	// earlierStamps maps a node's provision_updated_at after this run serviced or rescued it to the value before. The gate
	// uses it to see that the host still runs the system that the plan was about.
	earlierStamps sync.Map
}
