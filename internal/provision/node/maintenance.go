package node

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// endUnwantedMaintenance comes before a node's other changes, which
// maintenance might hold up.
func endUnwantedMaintenance(ctx context.Context, h *provision.Host, spec Spec, wasOurs bool) error {
	unwanted := (spec.Maintenance != nil && !*spec.Maintenance) || (spec.Maintenance == nil && wasOurs)
	if h.Status.Maintenance && unwanted {
		return h.EndMaintenance(ctx)
	}
	return h.EndOwnMaintenance(ctx)
}

// startWantedMaintenance comes after all other work on the node, for the same reason.
func startWantedMaintenance(ctx context.Context, h *provision.Host, spec Spec) error {
	if !spec.wantsMaintenance() || (h.Status.Maintenance && h.Status.MaintenanceReason == spec.MaintenanceReason) {
		return nil
	}
	if err := h.Client.StartMaintenance(ctx, h.Node.UUID, spec.MaintenanceReason); err != nil {
		return err
	}
	return h.Reread(ctx)
}
