package provision

import (
	"context"
	"errors"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

const (
	faultCleaning  = "clean failure"
	faultServicing = "service failure"
)

// isLeftover reports whether a node's maintenance is ours, or Ironic's note of
// a failed cleaning or servicing, which only trying again can settle.
func isLeftover(node ironic.Status) bool {
	return node.MaintenanceReason == marker.MaintenanceReason || (node.Fault == faultCleaning && !node.State.Deployed()) ||
		(node.Fault == faultServicing && node.State == ironic.ServiceFailed)
}

// retryInMaintenance makes a change that Ironic allows in most states only during
// maintenance. The other way round, through "manageable", would clean the host.
func (n *nodeRun) retryInMaintenance(ctx context.Context, change func() error) error {
	refusal := change()
	if ironic.KindOf(refusal) != ironic.Conflict {
		return refusal
	}
	if err := n.reread(ctx); err != nil {
		return err
	}
	if n.status.Maintenance || n.status.Running() != "" {
		return refusal
	}
	return errors.Join(n.duringMaintenance(ctx, change), n.reread(ctx))
}

func (n *nodeRun) duringMaintenance(ctx context.Context, change func() error) error {
	err := n.Client.StartMaintenance(ctx, n.node.UUID, marker.MaintenanceReason)
	if err == nil {
		err = change()
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	if endErr := n.Client.EndMaintenance(ctx, n.node.UUID); ironic.KindOf(endErr) != ironic.NotFound {
		return errors.Join(err, endErr)
	}
	return err
}

// endUnwantedMaintenance comes before a node's other changes, which
// maintenance might hold up.
func (n *nodeRun) endUnwantedMaintenance(ctx context.Context, spec NodeSpec, wasOurs bool) error {
	unwanted := (spec.Maintenance != nil && !*spec.Maintenance) || (spec.Maintenance == nil && wasOurs)
	if !n.status.Maintenance || (!unwanted && n.status.MaintenanceReason != marker.MaintenanceReason) {
		return nil
	}
	if err := n.Client.EndMaintenance(ctx, n.node.UUID); err != nil {
		return err
	}
	return n.reread(ctx)
}

// startWantedMaintenance comes after them.
func (n *nodeRun) startWantedMaintenance(ctx context.Context, spec NodeSpec) error {
	if !spec.wantsMaintenance() || (n.status.Maintenance && n.status.MaintenanceReason == spec.MaintenanceReason) {
		return nil
	}
	if err := n.Client.StartMaintenance(ctx, n.node.UUID, spec.MaintenanceReason); err != nil {
		return err
	}
	return n.reread(ctx)
}
