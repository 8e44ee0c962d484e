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
}

func (r *Run) Host(node *ironic.Node) *Host {
	return &Host{Run: r, Client: r.Client, Node: node, Status: node.Status}
}

func (h *Host) See(node *ironic.Node, err error) error {
	if err == nil {
		h.Node, h.Status = node, node.Status
	}
	return err
}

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

func (h *Host) Update(ctx context.Context, diff func(*ironic.Node) (ironic.Patch, error)) error {
	before := h.Node
	node, err := h.Client.Nodes().Update(ctx, before, diff)
	if node == before {
		return err // Nothing was read, so status stays the newer of the two.
	}
	return h.See(node, err)
}

// Tell reports progress, in words that complete "Host NAME …".
func (h *Host) Tell(format string, args ...any) {
	if h.Progress != nil {
		h.Progress("Host " + h.Node.Label() + " " + fmt.Sprintf(format, args...))
	}
}
