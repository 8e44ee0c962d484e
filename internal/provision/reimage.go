package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// reimage undeploys a host and deploys it again, or finishes an earlier run's
// reimage. Like rebuild, it keeps the claim.
func (p *Provisioner) reimage(ctx context.Context, nodeUUID, claim string, deployment Deployment) (*ironic.Node, error) {
	n, err := p.ownDeployment(ctx, nodeUUID, claim)
	if err != nil {
		return nil, err
	}
	earlier, _ := marker.OfDeployment(n.node) // ownDeployment has read it.
	resumes := earlier != nil && earlier.Phase == marker.Reimaging && (n.node.State == ironic.DeployFailed || deployment.HasDigest(nodeUUID, earlier.Digest))
	if !resumes {
		if err := p.undeploy(ctx, nodeUUID, claim, deployment.Permit); err != nil {
			return nil, err
		}
		if err := n.reread(ctx); err != nil {
			return nil, err
		}
	}
	mark := marker.Deployment{Header: marker.NewHeader(""), Phase: marker.Reimaging}
	mark.Claim = claim
	claimed, err := p.deploy(ctx, n.node, deployment, mark)
	if err != nil {
		return nil, err
	}
	return claimed.Node, nil
}

// move undeploys one host and deploys another. If it fails between the two, the
// next refresh finds the first undeployed, and a create resumes the second.
func (n *nodeRun) move(ctx context.Context, update DeploymentUpdate) (*Claimed, error) {
	if err := n.undeploy(ctx, update.Have.UUID, update.Have.Claim, update.Permit); err != nil {
		return nil, err
	}
	if update.Rollout.Group != "" {
		if err := n.leaveGroup(ctx); err != nil {
			return nil, err
		}
	}
	update.Permit = update.ToPermit
	return n.Deploy(ctx, update.To, update.Deployment)
}

// rehearseMove is rehearse for the host that the deployment goes to.
func (p *Provisioner) rehearseMove(ctx context.Context, update DeploymentUpdate) error {
	to, err := p.Client.Nodes().Get(ctx, update.To)
	if err != nil {
		return err
	}
	if to.State.Deployed() {
		return fmt.Errorf("host %s was not undeployed, because node %s", update.Have.Label(), plan.Occupied(plan.SiteOf(to)))
	}
	return p.nodeRun(to).rehearse(ctx, update.Deployment, ironic.VerbDeploy)
}
