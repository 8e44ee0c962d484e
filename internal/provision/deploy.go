package provision

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// stagingGrace is how long another run gets between staging and its verb.
const stagingGrace = 5 * time.Second

// Deployment is what a configuration says about the system on a host.
type Deployment struct {
	Content
	// Retries is how often a failed deploy or rebuild is tried again.
	Retries int
	// Protected is left alone if nil.
	Protected *bool
}

// deployAttempt is one try at putting a deployment on a host.
type deployAttempt struct {
	*nodeRun
	Deployment
	marker deploymentMarker
	// staged is set once the node holds our marker.
	staged bool
}

// Deploy puts a system on a node that runs none, or resumes an earlier run's
// work. If Ironic fails the deploy, the node comes back with the error, for a
// destroy to undeploy. After any other error it is left to be resumed.
func (p *Provisioner) Deploy(ctx context.Context, nodeID string, deployment Deployment) (*Claimed, error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	if err := deployment.CheckSupport(ctx, p.Client); err != nil {
		return nil, err
	}
	node, err := p.Client.Nodes().Get(ctx, nodeID)
	if err != nil {
		return nil, err
	}
	release, err := p.locks.forDeploy(node)
	if err != nil {
		return nil, err
	}
	defer release()

	d := &deployAttempt{nodeRun: p.nodeRun(node), Deployment: deployment}
	d.marker = deploymentMarker{markerHeader: newHeader(deployment.digest(node.UUID)), Phase: phaseDeploying}
	if err = d.withRetries(ctx, d.deploy); lostRace(err) {
		return nil, errors.Join(err, d.removeMisplacedMarker(ctx))
	}

	var stopped *StoppedError
	switch _, stepFailed := FailedStep(err); {
	case err == nil, stepFailed && d.staged && d.reread(ctx) == nil:
		return &Claimed{Node: d.node, Claim: d.marker.Claim}, err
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
		d.Client.Logf(ctx, "node %s: trying again after: %s", d.node.Label(), failure.Reason)
		if err := d.reread(ctx); err != nil {
			return err
		}
	}
}

func (d *deployAttempt) deploy(ctx context.Context) error {
	earlier, err := d.provideAndReadMarker(ctx)
	if err != nil {
		return err
	}
	state := d.node.State
	same := earlier != nil && earlier.Digest == d.marker.Digest
	switch {
	case state == ironic.DeployFailed && (same || (earlier != nil && earlier.Phase == phaseDeploying)):
	case same && state.Deployed() && (earlier.Phase != phaseRebuilding || earlier.rebuildBegan(d.node)):
		d.Client.Logf(ctx, "resuming the deployment of node %s, which is %q", d.node.Label(), state)
		d.marker.Instance = earlier.Instance
		if err := d.reach(ctx, Deploy); err != nil {
			return err
		}
		return d.complete(ctx, earlier.Claim)
	case state.Deployed() && state != ironic.TeardownFailed: // The table refuses that one, with its own advice.
		return occupied(d.node, earlier)
	case d.node.InstanceUUID != "" && d.node.AllocationUUID == "" && (earlier == nil || earlier.Instance != d.node.InstanceUUID):
		return fmt.Errorf("node %s is reserved for instance %s by someone else, and was left as it is. Choose another node, or clear its instance_uuid", d.node.Label(), d.node.InstanceUUID)
	}

	if err := d.stage(ctx, Deploy, earlier); err != nil {
		return err
	}
	err = d.reachWith(ctx, Deploy, d.transition(ironic.VerbDeploy))
	if refused := new(ironic.Error); errors.As(err, &refused) && refused.Status/100 == 4 && ctx.Err() == nil && d.status.State == ironic.Available {
		// Ironic would refuse it again, so there is nothing to resume.
		undoErr := d.unstage(ctx, d.marker.Claim)
		d.staged = undoErr != nil
		return errors.Join(err, undoErr)
	}
	if err != nil {
		return err
	}
	return d.complete(ctx, d.marker.Claim)
}

// provideAndReadMarker makes an undeployed node available, and returns any marker on it.
func (d *deployAttempt) provideAndReadMarker(ctx context.Context) (*deploymentMarker, error) {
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
	earlier, err := deploymentMarkerOf(d.node)
	if earlier == nil || earlier.Digest == d.marker.Digest || d.node.State != ironic.Available {
		return earlier, err
	}
	// Either a run was killed just after staging, or it is about to go on.
	if err := errors.Join(pause(ctx, stagingGrace), d.reread(ctx)); err != nil {
		return nil, err
	}
	return deploymentMarkerOf(d.node)
}

func occupied(node *ironic.Node, marker *deploymentMarker) error {
	what, advice := "something else", "Import it to manage it as it is, or undeploy it first"
	if marker != nil && marker.Phase == phaseDeploying {
		what = "a deployment with other settings, from a run that is still going or was cut short"
		advice = "Apply those settings again to finish it, or import it, or undeploy it first"
	}
	return fmt.Errorf("node %s is %q: it already runs %s, and was left as it is. %s", node.Label(), node.State, what, advice)
}
