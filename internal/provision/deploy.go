package provision

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// stagingGrace is how long another run gets between staging and its verb.
const stagingGrace = 5 * time.Second

// Deployment is what a configuration says about the system on a host.
type Deployment struct {
	plan.Content
	Permit plan.Permit
	// Retries is how often a failed deploy or rebuild is tried again.
	Retries int
	// Protected is left alone if nil.
	Protected *bool
	Rollout   rollout.Settings
	// VIFs are the IDs of Neutron ports.
	VIFs []string
}

// deployAttempt is one try at putting a deployment on a host.
type deployAttempt struct {
	*nodeRun
	Deployment
	mark marker.Deployment
	// staged is set once the node holds our marker.
	staged    bool
	takenOver bool
	// mayNotReserve is set once Ironic has refused this user instance_uuid, as it does a lessee.
	mayNotReserve bool
}

// Deploy puts a system on a node that runs none, or resumes an earlier run's
// work. If Ironic fails the deploy, the node comes back with the error, for a
// destroy to undeploy. After any other error it is left to be resumed.
func (p *Provisioner) Deploy(ctx context.Context, nodeID string, deployment Deployment) (*Claimed, error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	if err := deployment.Rollout.CheckPrograms(); err != nil {
		return nil, err
	}
	node, err := p.Client.Nodes().Get(ctx, nodeID)
	if err != nil {
		return nil, err
	}
	end := p.Rollouts.FirstDeploy(p.nodeRun(node).member(deployment.Rollout))
	var claimed *Claimed
	if node, err = p.undeployUnready(ctx, node, deployment); err == nil {
		claimed, err = p.deploy(ctx, node, deployment, marker.Deployment{Header: marker.NewHeader(""), Phase: marker.Deploying})
	}
	together := end(outcomeOf(err, rollout.Up))
	if notReady := new(rollout.NotReadyError); errors.As(err, &notReady) {
		notReady.FirstDeploys = together
		return nil, notReady
	}
	return claimed, err
}

// undeployUnready makes way for other content where a first deploy never became ready.
func (p *Provisioner) undeployUnready(ctx context.Context, node *ironic.Node, deployment Deployment) (*ironic.Node, error) {
	earlier, err := marker.OfDeployment(node)
	if earlier == nil || !earlier.NotReady || deployment.HasDigest(node.UUID, earlier.Digest) {
		return node, err
	}
	if err := p.undeploy(ctx, node.UUID, earlier.Claim, deployment.Permit.ForDestroy()); err != nil {
		return nil, err
	}
	return p.Client.Nodes().Get(ctx, node.UUID)
}

// deploy is Deploy under a given claim and phase.
func (p *Provisioner) deploy(ctx context.Context, node *ironic.Node, deployment Deployment, mark marker.Deployment) (*Claimed, error) {
	if err := p.Client.Supports(ctx, deployment.Transition(ironic.VerbDeploy)); err != nil {
		return nil, err
	}
	if !node.State.Deployed() {
		if err := FitOf(node).Check(ctx, p.Client, deployment.InstanceInfo, deployment.VIFs, ironic.VerbDeploy); err != nil {
			return nil, fmt.Errorf("host %s was not deployed, because %w", node.Label(), err)
		}
	}
	release, err := p.locks.forDeploy(node)
	if err != nil {
		return nil, err
	}
	defer release()

	d := &deployAttempt{nodeRun: p.permitted(node, deployment.Permit), Deployment: deployment, mark: mark}
	d.mark.Digest = deployment.Digest(node.UUID)
	if err = d.withRetries(ctx, d.tryDeploy); lostRace(err) {
		return nil, errors.Join(err, d.removeMisplacedMarker(ctx))
	}

	var stopped *StoppedError
	switch _, stepFailed := FailedStep(err); {
	case err == nil, stepFailed && d.staged && d.reread(ctx) == nil:
		return &Claimed{Node: d.node, Claim: d.mark.Claim, TakenOver: d.takenOver}, err
	case errors.Is(err, ErrNotOurs):
		return nil, err
	case d.staged, errors.As(err, &stopped) && stopped.State.Deployed():
		return nil, &UnfinishedError{What: "deployment of node", UUID: node.UUID, Err: err}
	default:
		return nil, err
	}
}

func (d *deployAttempt) withRetries(ctx context.Context, try func(context.Context) error) error {
	for left := d.Retries; ; left-- {
		err := try(ctx)
		failure, failed := FailedStep(err)
		if left <= 0 || !failed || failure.State != ironic.DeployFailed || ironic.LocksItself(failure.Reason) {
			return err
		}
		d.Client.Logf(ctx, "deploying %s again, after: %s", d.node.Label(), failure.Reason)
		if err := d.reread(ctx); err != nil {
			return err
		}
	}
}

func (d *deployAttempt) tryDeploy(ctx context.Context) error {
	earlier, err := d.provideAndReadMarker(ctx)
	if err != nil {
		return err
	}
	state := d.node.State
	same := d.hasContentOf(earlier)
	switch {
	case state == ironic.DeployFailed && (same || (earlier != nil && (earlier.Phase == marker.Deploying || earlier.Phase == marker.Reimaging))):
	case same && state == ironic.Active && earlier.Phase == marker.Finished:
		return d.takeOver(ctx, earlier)
	case same && state.Deployed() && state != ironic.TeardownFailed && (earlier.Phase != marker.Rebuilding || (earlier.Phase == marker.Rebuilding && earlier.Stage(d.node) == marker.Begun)):
		d.Client.Logf(ctx, "resuming the deployment of %s, which is %q", d.node.Label(), state)
		d.mark.Instance = earlier.Instance
		if err := d.reach(ctx, Deploy); err != nil {
			return err
		}
		return d.complete(ctx, earlier.Claim)
	case state.Deployed():
		return errors.New("node " + plan.Occupied(plan.SiteOf(d.node)))
	case d.node.InstanceUUID != "" && d.node.AllocationUUID == "" && (earlier == nil || earlier.Instance != d.node.InstanceUUID):
		return fmt.Errorf("node %s is reserved for instance %s by someone else, and was left as it is. Choose another node, or clear its instance_uuid", d.node.Label(), d.node.InstanceUUID)
	}

	if err := d.stage(ctx, Deploy, earlier); err != nil {
		return err
	}
	if err = d.setVIFs(ctx, d.VIFs, nil); err == nil {
		err = d.reachWith(ctx, Deploy, d.Transition(ironic.VerbDeploy))
	}
	if wasRefused(ctx, err) && d.status.State == ironic.Available {
		// Ironic would refuse it again, so there is nothing to resume.
		undoErr := errors.Join(d.setVIFs(ctx, nil, d.VIFs), d.unstage(ctx, d.mark.Claim))
		d.staged = undoErr != nil
		return errors.Join(err, undoErr)
	}
	if err != nil {
		return err
	}
	return d.complete(ctx, d.mark.Claim)
}

// provideAndReadMarker makes an undeployed node available, and returns any marker on it.
func (d *deployAttempt) provideAndReadMarker(ctx context.Context) (*marker.Deployment, error) {
	if !d.node.State.Deployed() {
		if err := d.reach(ctx, Provide); err != nil {
			return nil, err
		}
		if err := d.rereadIfMoved(ctx); err != nil {
			return nil, err
		}
		if err := d.restoreNotedAllocation(ctx); err != nil {
			return nil, err
		}
	}
	earlier, err := marker.OfDeployment(d.node)
	if earlier == nil || d.hasContentOf(earlier) || d.node.State != ironic.Available {
		return earlier, err
	}
	// Either a run was killed just after staging, or it is about to go on.
	if err := errors.Join(web.Sleep(ctx, stagingGrace), d.reread(ctx)); err != nil {
		return nil, err
	}
	return marker.OfDeployment(d.node)
}

func (d *deployAttempt) hasContentOf(mark *marker.Deployment) bool {
	return mark != nil && (mark.Digest == d.mark.Digest || d.HasDigest(d.node.UUID, mark.Digest))
}

// wasRefused reports whether Ironic turned a request down, so that it did nothing.
func wasRefused(ctx context.Context, err error) bool {
	refused := new(ironic.Error)
	return errors.As(err, &refused) && refused.Status/100 == 4 && ctx.Err() == nil
}
