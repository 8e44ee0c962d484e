package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Unstage takes back what was written to instance_info for a deploy that never began.
func (h *Host) Unstage(ctx context.Context, claim string) error {
	if err := h.Reread(ctx); err != nil {
		return err
	}
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		mark, err := marker.OfDeployment(node)
		if mark == nil || mark.Claim != claim || node.State.Deployed() {
			return nil, err
		}
		if mark.Instance == node.InstanceUUID {
			patch.Field(node.Fields, "instance_uuid", nil)
		}
		if OnlySecureBoot(node) {
			mark.Keys = append(mark.Keys, "capabilities")
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: append(mark.Keys, marker.Key)})
		return patch, err
	})
}
