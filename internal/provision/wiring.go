package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// changeWiring runs one change to a node's ports or port groups at a time, since the
// end of one's maintenance would cut the next one's short.
func (p *Provisioner) changeWiring(ctx context.Context, nodeUUID string, change func(*nodeRun) error) error {
	unlock, err := p.locks.lockRecord(ctx, nodeUUID)
	if err != nil {
		return err
	}
	defer unlock()
	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	n := p.nodeRun(node)
	if err := n.endUnwantedMaintenance(ctx, NodeSpec{}, false); err != nil {
		return err
	}
	return change(n)
}

// deleteWiring is changeWiring for a delete, which has nothing to do if its object is gone.
func (p *Provisioner) deleteWiring(ctx context.Context, nodeUUID, uuid string, remove func(*nodeRun) error) error {
	err := p.changeWiring(ctx, nodeUUID, func(n *nodeRun) error {
		if p.locks.isTaken(uuid) {
			return nil
		}
		return remove(n)
	})
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	return err
}

// betweenSteps is retryInMaintenance for a change that may meet a running step,
// which maintenance would stall.
func (n *nodeRun) betweenSteps(ctx context.Context, change func() error) error {
	refusal := n.retryInMaintenance(ctx, change)
	if ironic.KindOf(refusal) != ironic.Conflict || n.status.Running() == "" {
		return refusal
	}
	if err := n.reach(ctx, Settle); err != nil {
		return err
	}
	return n.retryInMaintenance(ctx, change)
}
