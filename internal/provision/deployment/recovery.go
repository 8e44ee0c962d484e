package deployment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// This file puts back what Ironic has lost with its database. None of it holds
// a permit, so it can neither write a disk nor reboot a host.

// adoptAgain adopts a running host whose node was enrolled again or restored from a backup, and gives it the deployment's marker back.
func adoptAgain(ctx context.Context, run *provision.Run, have plan.Deployed, deployment Spec) (*ironic.Node, error) {
	node, err := run.Client.Nodes().Get(ctx, have.UUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil, fmt.Errorf("node %s is not in Ironic yet. First apply the configuration that has its ironic_node, with the same on_lost_host", have.Label())
	}
	if err != nil {
		return nil, err
	}
	h, restored := run.Host(node), have.IsNewerThan(node)
	mark := marker.Deployment{Header: marker.NewHeader(deployment.Digest(have.UUID)), Phase: marker.Finished, FinishedAt: have.DeployedAt}
	if restored {
		mark.Instance = node.InstanceUUID
	}
	mark.Claim, mark.Keys = have.Claim, slices.Sorted(maps.Keys(deployment.InstanceInfo))

	// write changes instance_info, for as long as the node waits for this.
	write := func(wanted ironic.Document, adopted bool) error {
		if err := h.RereadIfMoved(ctx); err != nil {
			return err
		}
		return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			own, _ := marker.OfDeployment(node) // A damaged one is not ours.
			if own.Owner() == have.Claim && own != nil && own.FinishedAt == have.DeployedAt {
				return nil, nil
			}
			enrolment, err := marker.OfNode(node)
			if err != nil || (enrolment.Recovering(node) == "" && !restored) {
				return nil, cmp.Or(err, provision.NotOurs(node))
			}
			// A restored record must say that it is being recovered, since the adoption makes it newer than state.
			switch recovery := "/extra/" + marker.Key + "/recovery"; {
			case enrolment == nil:
			case adopted && enrolment.Recovery != "":
				patch.Remove(recovery)
			case !adopted && enrolment.Recovery == "":
				patch.Add(recovery, marker.RecoveryAdopt)
			}
			if adopted {
				patch.Field(node.Fields, "protected", deployment.Protected != nil && *deployment.Protected)
			}
			err = errors.Join(patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: wanted, Dropped: []string{marker.Key}}), h.PatchMembership(&patch, node, deployment.Rollout.Membership(), marker.HasRun))
			return patch, err
		})
	}
	if err := h.Reach(ctx, provision.Settle); err != nil {
		return nil, err
	}
	// Some boot interfaces need the image's address to adopt a host.
	if err := write(deployment.InstanceInfo, false); err != nil {
		return nil, err
	}
	if err := h.Reach(ctx, provision.Adopt); err != nil {
		return nil, err
	}
	if err := write(ironic.Document{marker.Key: mark}, true); err != nil {
		return nil, err
	}
	return h.Node, nil
}
