// Package deployment puts a system on a host, changes it and takes it off again.
package deployment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// stagingGrace is how long another run gets between staging and its verb.
const stagingGrace = 5 * time.Second

// Spec is what a configuration says about the system on a host.
type Spec struct {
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

// attempt is one try at putting a deployment on a host.
type attempt struct {
	*provision.Host
	Spec
	mark marker.Deployment
	// staged is set once the node holds our marker.
	staged    bool
	takenOver bool
	// mayNotReserve is set once Ironic has refused this user instance_uuid, as it does a lessee.
	mayNotReserve bool
}

// Create puts a system on a node that runs none, or resumes an earlier run's
// work. If Ironic fails the deploy, the node comes back with the error, for a
// destroy to undeploy. After any other error it is left to be resumed.
func Create(ctx context.Context, run *provision.Run, nodeID string, deployment Spec) (*provision.Claimed, error) {
	if err := run.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	if err := deployment.Rollout.CheckPrograms(); err != nil {
		return nil, err
	}
	node, err := run.Client.Nodes().Get(ctx, nodeID)
	if err != nil {
		return nil, err
	}
	end := run.Rollouts.FirstDeploy(run.Host(node).Member(deployment.Rollout))
	var claimed *provision.Claimed
	if node, err = undeployUnready(ctx, run, node, deployment); err == nil {
		claimed, err = deploy(ctx, run, node, deployment, marker.Deployment{Header: marker.NewHeader(""), Phase: marker.Deploying})
	}
	together := end(provision.OutcomeOf(err, rollout.Up))
	if notReady := new(rollout.NotReadyError); errors.As(err, &notReady) {
		notReady.FirstDeploys = together
		return nil, notReady
	}
	return claimed, err
}

// undeployUnready makes way for other content where a first deploy never became ready.
func undeployUnready(ctx context.Context, run *provision.Run, node *ironic.Node, deployment Spec) (*ironic.Node, error) {
	earlier, err := marker.OfDeployment(node)
	if earlier == nil || !earlier.NotReady || deployment.HasDigest(node.UUID, earlier.Digest) {
		return node, err
	}
	if err := undeploy(ctx, run, node.UUID, earlier.Claim, deployment.Permit.ForDestroy()); err != nil {
		return nil, err
	}
	return run.Client.Nodes().Get(ctx, node.UUID)
}

// deploy is Deploy under a given claim and phase.
func deploy(ctx context.Context, run *provision.Run, node *ironic.Node, deployment Spec, mark marker.Deployment) (*provision.Claimed, error) {
	if err := run.Client.Supports(ctx, deployment.Transition(ironic.VerbDeploy)); err != nil {
		return nil, err
	}
	if !node.State.Deployed() {
		if err := provision.FitOf(node).Check(ctx, run.Client, deployment.InstanceInfo, deployment.VIFs, ironic.VerbDeploy); err != nil {
			return nil, fmt.Errorf("host %s was not deployed, because %w", node.Label(), err)
		}
	}
	release, err := run.Locks.ForDeploy(node)
	if err != nil {
		return nil, err
	}
	defer release()

	d := &attempt{Host: run.Permitted(node, deployment.Permit), Spec: deployment, mark: mark}
	d.mark.Digest = deployment.Digest(node.UUID)
	if err = d.withRetries(ctx, d.tryDeploy); lostRace(err) {
		return nil, errors.Join(err, d.removeMisplacedMarker(ctx))
	}

	var stopped *provision.StoppedError
	switch _, stepFailed := provision.FailedStep(err); {
	case err == nil, stepFailed && d.staged && d.Reread(ctx) == nil:
		return &provision.Claimed{Node: d.Node, Claim: d.mark.Claim, TakenOver: d.takenOver}, err
	case errors.Is(err, provision.ErrNotOurs):
		return nil, err
	case d.staged, errors.As(err, &stopped) && stopped.State.Deployed():
		return nil, &provision.UnfinishedError{What: "deployment of node", UUID: node.UUID, Err: err}
	default:
		return nil, err
	}
}

func (d *attempt) withRetries(ctx context.Context, try func(context.Context) error) error {
	for left := d.Retries; ; left-- {
		err := try(ctx)
		failure, failed := provision.FailedStep(err)
		if left <= 0 || !failed || failure.State != ironic.DeployFailed || ironic.LocksItself(failure.Reason) {
			return err
		}
		d.Client.Logf(ctx, "deploying %s again, after: %s", d.Node.Label(), failure.Reason)
		if err := d.Reread(ctx); err != nil {
			return err
		}
	}
}

func (d *attempt) tryDeploy(ctx context.Context) error {
	earlier, err := d.provideAndReadMarker(ctx)
	if err != nil {
		return err
	}
	state := d.Node.State
	same := d.hasContentOf(earlier)
	switch {
	case state == ironic.DeployFailed && (same || (earlier != nil && (earlier.Phase == marker.Deploying || earlier.Phase == marker.Reimaging))):
	case same && state == ironic.Active && earlier.Phase == marker.Finished:
		return d.takeOver(ctx, earlier)
	case same && state.Deployed() && state != ironic.TeardownFailed && (earlier.Phase != marker.Rebuilding || (earlier.Phase == marker.Rebuilding && earlier.Stage(d.Node) == marker.Begun)):
		d.Client.Logf(ctx, "resuming the deployment of %s, which is %q", d.Node.Label(), state)
		d.mark.Instance = earlier.Instance
		if err := d.Reach(ctx, provision.Deploy); err != nil {
			return err
		}
		return d.complete(ctx, earlier.Claim)
	case state.Deployed():
		return errors.New("node " + plan.Occupied(plan.SiteOf(d.Node)))
	case d.Node.InstanceUUID != "" && d.Node.AllocationUUID == "" && (earlier == nil || earlier.Instance != d.Node.InstanceUUID):
		return fmt.Errorf("node %s is reserved for instance %s by someone else, and was left as it is. Choose another node, or clear its instance_uuid", d.Node.Label(), d.Node.InstanceUUID)
	}

	if err := d.stage(ctx, provision.Deploy, earlier); err != nil {
		return err
	}
	if err = setVIFs(ctx, d.Host, d.VIFs, nil); err == nil {
		err = d.ReachWith(ctx, provision.Deploy, d.Transition(ironic.VerbDeploy))
	}
	if wasRefused(ctx, err) && d.Status.State == ironic.Available {
		// Ironic would refuse it again, so there is nothing to resume.
		undoErr := errors.Join(setVIFs(ctx, d.Host, nil, d.VIFs), d.Unstage(ctx, d.mark.Claim))
		d.staged = undoErr != nil
		return errors.Join(err, undoErr)
	}
	if err != nil {
		return err
	}
	return d.complete(ctx, d.mark.Claim)
}

// provideAndReadMarker makes an undeployed node available, and returns any marker on it.
func (d *attempt) provideAndReadMarker(ctx context.Context) (*marker.Deployment, error) {
	if !d.Node.State.Deployed() {
		if err := d.Reach(ctx, provision.Provide); err != nil {
			return nil, err
		}
		if err := d.RereadIfMoved(ctx); err != nil {
			return nil, err
		}
		if err := allocation.RestoreNoted(ctx, d.Host); err != nil {
			return nil, err
		}
	}
	earlier, err := marker.OfDeployment(d.Node)
	if earlier == nil || d.hasContentOf(earlier) || d.Node.State != ironic.Available {
		return earlier, err
	}
	// Either a run was killed just after staging, or it is about to go on.
	if err := errors.Join(web.Sleep(ctx, stagingGrace), d.Reread(ctx)); err != nil {
		return nil, err
	}
	return marker.OfDeployment(d.Node)
}

func (d *attempt) hasContentOf(mark *marker.Deployment) bool {
	return mark != nil && (mark.Digest == d.mark.Digest || d.HasDigest(d.Node.UUID, mark.Digest))
}

// wasRefused reports whether Ironic turned a request down, so that it did nothing.
func wasRefused(ctx context.Context, err error) bool {
	refused := new(ironic.Error)
	return errors.As(err, &refused) && refused.Status/100 == 4 && ctx.Err() == nil
}
