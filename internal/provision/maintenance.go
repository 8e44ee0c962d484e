package provision

import (
	"cmp"
	"context"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

const (
	faultPower     = "power failure"
	faultCleaning  = "clean failure"
	faultServicing = "service failure"
)

// isLeftover reports whether a node's maintenance is ours, or Ironic's note of
// a failed cleaning or servicing, which only trying again can settle.
func isLeftover(node ironic.Status) bool {
	return node.MaintenanceReason == marker.MaintenanceReason || (node.Fault == faultCleaning && !node.State.Deployed()) ||
		(node.Fault == faultServicing && node.State == ironic.ServiceFailed)
}

// RetryInMaintenance tries a change, and if Ironic refuses it in the node's state, tries it again in maintenance. The
// alternative, to take the node through "manageable", would clean the host.
func (h *Host) RetryInMaintenance(ctx context.Context, change func() error) error {
	refusal := change()
	if ironic.KindOf(refusal) != ironic.Conflict {
		return refusal
	}
	if err := h.Reread(ctx); err != nil {
		return err
	}
	if h.Status.Maintenance || h.Status.Running() != "" {
		return refusal
	}
	return cmp.Or(h.DuringMaintenance(ctx, change), h.Reread(ctx))
}

// DuringMaintenance turns maintenance on for one change.
func (h *Host) DuringMaintenance(ctx context.Context, change func() error) error {
	err := h.Client.StartMaintenance(ctx, h.Node.UUID, marker.MaintenanceReason)
	if err == nil {
		err = change()
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	if endErr := h.Client.EndMaintenance(ctx, h.Node.UUID); ironic.KindOf(endErr) != ironic.NotFound {
		return cmp.Or(err, endErr)
	}
	return err
}

// EndOwnMaintenance ends the maintenance that a killed run left on.
func (h *Host) EndOwnMaintenance(ctx context.Context) error {
	if !h.Status.Maintenance || h.Status.MaintenanceReason != marker.MaintenanceReason {
		return nil
	}
	return h.EndMaintenance(ctx)
}

// EndMaintenance ends the node's maintenance, whoever began it.
func (h *Host) EndMaintenance(ctx context.Context) error {
	if err := h.Client.EndMaintenance(ctx, h.Node.UUID); err != nil {
		return err
	}
	return h.Reread(ctx)
}
