package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Host takes one node through one or more goals.
type Host struct {
	Run    *Run
	Client *ironic.Client
	// Node is the last full reading. Only Status is kept current.
	Node   *ironic.Node
	Status ironic.Status
	Permit plan.Permit
	// Progress, if set, is told of each new state.
	Progress func(string)

	// changedFastTrack says that this run has a setting of fast track to put back.
	changedFastTrack bool
}

// Host starts to work on a node, with no permit.
func (r *Run) Host(node *ironic.Node) *Host {
	return &Host{Run: r, Client: r.Client, Node: node, Status: node.Status}
}

// See stores a node that Ironic has returned as the newest reading, unless err is set. It returns err.
func (h *Host) See(node *ironic.Node, err error) error {
	if err == nil {
		h.Node, h.Status = node, node.Status
	}
	return err
}

// Reread renews the full reading.
func (h *Host) Reread(ctx context.Context) error {
	return h.See(h.Client.Nodes().Get(ctx, h.Node.UUID))
}

// RereadIfMoved renews the full reading if the node has changed state since.
func (h *Host) RereadIfMoved(ctx context.Context) error {
	if h.Status == h.Node.Status {
		return nil
	}
	return h.Reread(ctx)
}

// Update sends the patch that diff makes of the node, if it is not empty.
func (h *Host) Update(ctx context.Context, diff func(*ironic.Node) (ironic.Patch, error)) error {
	before := h.Node
	node, err := h.Client.Nodes().Update(ctx, before, diff)
	if node == before {
		return err // Nothing was read, so Status stays the newer of the two.
	}
	return h.See(node, err)
}

// Tell reports progress, in words that complete "Host NAME …".
func (h *Host) Tell(format string, args ...any) {
	if h.Progress != nil {
		h.Progress("Host " + h.Node.Label() + " " + fmt.Sprintf(format, args...))
	}
}
