package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// rewire runs one change to a node's ports or port groups at a time, since the
// end of one's maintenance would cut the next one's short.
func (p *Provisioner) rewire(ctx context.Context, nodeUUID string, change func(*journey) error) error {
	unlock, err := p.locks.lockRecord(ctx, nodeUUID)
	if err != nil {
		return err
	}
	defer unlock()
	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	j := p.journey(node)
	if err := j.endUnwantedMaintenance(ctx, NodeSpec{}, false); err != nil {
		return err
	}
	return change(j)
}

// unwire is rewire for a delete, which has nothing to do if its object is gone.
func (p *Provisioner) unwire(ctx context.Context, nodeUUID, uuid string, remove func(*journey) error) error {
	err := p.rewire(ctx, nodeUUID, func(j *journey) error {
		if p.locks.isTaken(uuid) {
			return nil
		}
		return remove(j)
	})
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	return err
}

// betweenSteps is despiteState for a change that may meet a running step,
// which maintenance would stall.
func (j *journey) betweenSteps(ctx context.Context, change func() error) error {
	refusal := j.despiteState(ctx, change)
	if ironic.KindOf(refusal) != ironic.Conflict || Running(j.status) == "" {
		return refusal
	}
	if err := j.reach(ctx, Settle); err != nil {
		return err
	}
	return j.despiteState(ctx, change)
}
