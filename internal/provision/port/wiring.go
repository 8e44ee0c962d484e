package port

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// changeWiring runs one change to a node's ports or port groups at a time, since the
// end of one's maintenance would cut the next one's short.
func changeWiring(ctx context.Context, run *provision.Run, nodeUUID string, change func(*provision.Host) error) error {
	unlock, err := run.Locks.LockRecord(ctx, nodeUUID)
	if err != nil {
		return err
	}
	defer unlock()
	node, err := run.Client.Nodes().Get(ctx, nodeUUID)
	if err != nil {
		return err
	}
	h := run.Host(node)
	if err := h.EndOwnMaintenance(ctx); err != nil {
		return err
	}
	return change(h)
}

// deleteWiring is changeWiring for a delete, which has nothing to do if its object is gone.
func deleteWiring(ctx context.Context, run *provision.Run, nodeUUID, uuid string, remove func(*provision.Host) error) error {
	err := changeWiring(ctx, run, nodeUUID, func(h *provision.Host) error {
		if run.Locks.IsTaken(uuid) {
			return nil
		}
		return remove(h)
	})
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	return err
}

// betweenSteps is Host.RetryInMaintenance for a change that may meet a running step, which maintenance would stall.
func betweenSteps(ctx context.Context, h *provision.Host, change func() error) error {
	refusal := h.RetryInMaintenance(ctx, change)
	if ironic.KindOf(refusal) != ironic.Conflict || h.Status.Running() == "" {
		return refusal
	}
	if err := h.Reach(ctx, provision.Settle); err != nil {
		return err
	}
	return h.RetryInMaintenance(ctx, change)
}
