package deployment

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// reimage undeploys a host and deploys it again, or finishes an earlier run's
// reimage. Like rebuild, it keeps the claim.
func reimage(ctx context.Context, run *provision.Run, nodeUUID, claim string, deployment Spec) (*ironic.Node, error) {
	h, err := ownDeployment(ctx, run, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	earlier, _ := marker.OfDeployment(h.Node) // ownDeployment has read it.
	resumes := earlier != nil && earlier.Phase == marker.Reimaging && (h.Node.State == ironic.DeployFailed || deployment.HasDigest(nodeUUID, earlier.Digest))
	if !resumes {
		if err := undeploy(ctx, run, nodeUUID, claim, deployment.Permit); err != nil {
			return nil, err
		}
		if err := h.Reread(ctx); err != nil {
			return nil, err
		}
	}
	mark := marker.Deployment{Header: marker.NewHeader(""), Phase: marker.Reimaging}
	mark.Claim = claim
	claimed, err := deploy(ctx, run, h.Node, deployment, mark)
	if err != nil {
		return nil, err
	}
	return claimed.Node, nil
}

// move undeploys one host and deploys another. If it fails between the two, the
// next refresh finds the first undeployed, and a create resumes the second.
func move(ctx context.Context, h *provision.Host, update Change) (*provision.Claimed, error) {
	if err := undeploy(ctx, h.Run, update.Have.UUID, update.Have.Claim, update.Permit); err != nil {
		return nil, err
	}
	if update.Rollout.Group != "" {
		if err := leaveGroup(ctx, h); err != nil {
			return nil, err
		}
	}
	update.Permit = update.ToPermit
	return Create(ctx, h.Run, update.To, update.Spec)
}

// rehearseMove is rehearse for the host that the deployment goes to.
func rehearseMove(ctx context.Context, run *provision.Run, update Change) error {
	to, err := run.Client.Nodes().Get(ctx, update.To)
	if err != nil {
		return err
	}
	if to.State.Deployed() {
		return fmt.Errorf("host %s was not undeployed, because node %s", update.Have.Label(), plan.Occupied(plan.SiteOf(to)))
	}
	return rehearse(ctx, run.Host(to), update.Spec, ironic.VerbDeploy)
}
