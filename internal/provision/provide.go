package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Provide makes an idle host available for a write, which is empty if no deployment is known yet.
//
// It first inspects a host that has never been inspected, because the deploy can pin the root disk only if the disks are
// known. That is done on the bootstrap host alone. There inspection is known to work and to keep the node's ports, and its
// agent stays for the cleaning and the deploy, so it costs no boot.
func (h *Host) Provide(ctx context.Context, write Write) error {
	if h.onBootstrapHost(h.Node) && h.Pass(Inspect, ironic.VerbInspect) == nil {
		if err := h.RereadIfMoved(ctx); err != nil {
			return err
		}
		if awaitsFirstInspection(h.Node) && FitOf(h.Node).wantsPin(write) {
			if err := h.inspectKeepingProperties(ctx); err != nil {
				return err
			}
		}
	}
	return h.Reach(ctx, Provide)
}

func awaitsFirstInspection(node *ironic.Node) bool {
	if node.InspectedAt != "" || !node.HasAgent() || !node.InspectsByAgent() {
		return false
	}
	switch node.State {
	case ironic.Enroll, ironic.Verifying, ironic.Manageable, ironic.Inspecting, ironic.InspectWait, ironic.InspectFailed:
		return !node.AwaitsErasure() // An inspection would clear the only record that a cleaning is still owed.
	case ironic.Available:
		// A host that has been cleaned is not cleaned twice for this, and one that is reserved is not withdrawn.
		return plan.SkipsCleaning(node) && node.InstanceUUID == ""
	default:
		return false
	}
}

// inspectKeepingProperties puts back the properties that the inspection overwrites, since the node's configuration may own them.
func (h *Host) inspectKeepingProperties(ctx context.Context) error {
	before := ironic.Keys{Wanted: h.Node.Properties()}
	if err := h.Reach(ctx, Inspect); err != nil {
		return err
	}
	if err := h.Reread(ctx); err != nil {
		return err
	}
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = patch.Keys(node.Fields, "properties", before)
		return patch, err
	})
}
