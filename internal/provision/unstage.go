package provision

import (
	"context"
	"errors"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Unstage takes back what stage wrote to a node that was never deployed.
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
		if mark.Phase == marker.Deploying {
			err = errors.Join(err, h.PatchMembership(&patch, node, marker.Membership{}))
		}
		return patch, err
	})
}
