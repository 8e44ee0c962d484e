package provision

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
)

// This file puts back what Ironic has lost with its database. None of it holds
// a permit, so it can neither write a disk nor reboot a host.

// enrolAgain makes a lost node's record under its old UUID and claim.
func (p *Provisioner) enrolAgain(ctx context.Context, update NodeUpdate) (*ironic.Node, error) {
	change, err := p.newNodeChange(ctx, update.Spec, nil, update.Spec.Lifecycle.Clean)
	if err != nil {
		return nil, err
	}
	mark, planned := &change.mark, update.Planned
	mark.Claim, mark.Done, mark.Recovery = cmp.Or(update.Claim, mark.Claim), true, planned.Recovery
	mark.Inspected, mark.Adopted, mark.Applied = planned.Inspected, planned.Adopted, planned.Applied
	node, err := p.Client.Nodes().Create(ctx, change.enrolment(update.UUID))
	if ironic.KindOf(err) == ironic.Duplicate {
		return nil, fmt.Errorf("%w. If that node is this host, remove this resource from state and import it", err)
	}
	return node, err
}

// adoptAgain adopts a running host whose node was enrolled again, and gives it the deployment's marker back.
func (p *Provisioner) adoptAgain(ctx context.Context, have plan.Deployed, deployment Deployment) (*ironic.Node, error) {
	node, err := p.Client.Nodes().Get(ctx, have.UUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil, fmt.Errorf("node %s is not in Ironic yet. First apply the configuration that has its ironic_node, with the same on_lost_host", have.Label())
	}
	if err != nil {
		return nil, err
	}
	n := p.nodeRun(node)
	mark := marker.Deployment{Header: marker.NewHeader(deployment.Digest(have.UUID)), Phase: marker.Finished, FinishedAt: have.DeployedAt}
	mark.Claim, mark.Keys = have.Claim, slices.Sorted(maps.Keys(deployment.InstanceInfo))

	// write changes instance_info, for as long as the node waits for this.
	write := func(wanted ironic.Document, adopted bool) error {
		if err := n.rereadIfMoved(ctx); err != nil {
			return err
		}
		return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			own, _ := marker.OfDeployment(node) // A damaged one is not ours.
			if own != nil && own.Claim == have.Claim {
				return nil, nil
			}
			if progress, err := plan.ProgressOf(node, ""); err != nil || progress.Recovery == "" {
				return nil, cmp.Or(err, notOurs(node))
			}
			if adopted {
				patch.Remove("/extra/" + marker.Key + "/recovery")
				patch.Field(node.Fields, "protected", deployment.Protected != nil && *deployment.Protected)
			}
			err = errors.Join(patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: wanted}), p.patchMembership(&patch, node, deployment.Rollout.Membership()))
			return patch, err
		})
	}
	if err := n.reach(ctx, Settle); err != nil {
		return nil, err
	}
	// Some boot interfaces need the image's address to adopt a host.
	if err := write(deployment.InstanceInfo, false); err != nil {
		return nil, err
	}
	if err := n.reach(ctx, Adopt); err != nil {
		return nil, err
	}
	if err := write(ironic.Document{marker.Key: mark}, true); err != nil {
		return nil, err
	}
	return n.node, nil
}

// RecoverAllocation records a lost allocation again. Ironic allows that only
// once its host is adopted, so until then it returns nil.
func (p *Provisioner) RecoverAllocation(ctx context.Context, id, nodeUUID string, spec AllocationSpec) (*ironic.Allocation, error) {
	node, err := p.Client.Nodes().Get(ctx, nodeUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	request := allocationRequest{AllocationSpec: spec, uuid: id, mark: marker.Allocation{Header: marker.NewHeader(spec.digest())}}
	// These counted at create only, and the node may no longer fit them.
	request.ResourceClass, request.Traits, request.Candidates = node.ResourceClass, nil, []string{nodeUUID}
	if node.State != ironic.Active {
		return nil, nil
	}
	body := request.body()
	body["node"] = nodeUUID
	return p.Client.Allocations().Create(ctx, body)
}
