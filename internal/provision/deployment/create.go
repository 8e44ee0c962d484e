package deployment

import (
	"context"
	"errors"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Creation is a planned create of a deployment.
type Creation struct {
	Spec
	// Node is a UUID or a name.
	Node   string
	Permit plan.Permit
	// Ahead is set where Terraform creates before it destroys, so that the host has not been handed on yet.
	Ahead marker.HandOn
}

// Create puts a system on a node that runs none or was handed on, or resumes an earlier
// run's work. If Ironic fails the deploy or the undeploy before it, the node comes back with the error, for a
// destroy to undeploy. After any other error it is left to be resumed.
func Create(ctx context.Context, run *provision.Run, creation Creation) (*provision.Claimed, error) {
	limited, cancel := context.WithTimeout(ctx, creation.Timeout)
	defer cancel()
	if err := run.Client.AwaitAPI(limited); err != nil {
		return nil, err
	}
	node, err := run.Client.Nodes().Get(limited, creation.Node)
	if err != nil {
		return nil, err
	}
	earlier, err := marker.OfDeployment(node)
	if err != nil {
		return nil, err
	}
	d := newAttempt(run.Permitted(node, creation.Permit), creation.Spec, marker.Deploying)
	defer d.end()

	site, same := plan.SiteOf(node), d.hasContentOf(earlier)
	reimage := func(ctx context.Context) error { return d.reimage(ctx, earlier.Owner()) }
	switch {
	case creation.Ahead.Reimages(same):
		return d.replaceAhead(ctx, earlier)
	case site.IsReimagedFor(same):
		err = d.take(ctx, d.rewriting(marker.ToReimage, reimage))
		if err != nil && site.HandedOn == marker.ReimageAlways && d.Status.StateChangedAt == site.SeenAt {
			return nil, fmt.Errorf("%w\n\nIts replacement stays pending, so the next plan reimages it, even without -replace. "+
				"To cancel that, run \"terraform import ADDRESS %s\", with this deployment's address", err, site.Label)
		}
	case d.verdict(earlier) == marker.Done:
		if err := d.takeOver(limited, earlier); err != nil {
			return nil, err
		}
		// A failure saves no state, or Terraform would taint a host that runs. The next create takes it over again.
		if err := keepSystem(ctx, d.Host, d.Spec, nil); err != nil {
			return nil, err
		}
		return &provision.Claimed{Node: d.Node, Claim: d.mark.Claim, TakenOver: site.HandedOn == ""}, nil
	default:
		endCount := run.Rollouts.CountFirstDeploy()
		err = d.take(ctx, d.resuming(marker.ToDeploy, d.deploy))
		together := endCount()
		if notReady := new(rollout.NotReadyError); errors.As(err, &notReady) {
			notReady.FirstDeploys = together
		}
	}
	return d.created(ctx, err)
}

// created decides what a create leaves in state.
func (d *attempt) created(ctx context.Context, err error) (*provision.Claimed, error) {
	var stopped *provision.StoppedError
	switch failure, stepFailed := provision.FailedStep(err); {
	case err == nil, stepFailed && (d.staged || failure.State == ironic.TeardownFailed) && failure.State != ironic.ServiceFailed && d.Reread(ctx) == nil:
		return &provision.Claimed{Node: d.Node, Claim: d.mark.Claim}, err
	case errors.As(err, new(*rollout.NotReadyError)), errors.As(err, new(*provision.AfterError)) && ctx.Err() == nil:
		if markErr := d.markNotReady(ctx); markErr != nil {
			d.Client.Logf(ctx, "could not note that %s is not ready: %v", d.Node.Label(), markErr)
		}
		return nil, err
	case errors.Is(err, provision.ErrNotOurs):
		return nil, err
	case d.staged, errors.As(err, &stopped) && stopped.State.Deployed():
		return nil, &provision.UnfinishedError{What: "deployment of node", UUID: d.Node.UUID, Err: err}
	default:
		return nil, err
	}
}

// markNotReady lets a later create put other content in the place of a first deploy that never became ready, or
// whose rollout.after failed. Either may be the content's fault.
func (d *attempt) markNotReady(ctx context.Context) error {
	if err := d.Reread(ctx); err != nil {
		return err
	}
	return d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := marker.OfDeployment(node)
		if d.hasContentOf(current) && current.Phase == marker.Deploying && !current.NotReady {
			patch.Add(marker.DeploymentPath+"/not_ready", true)
		}
		return patch, err
	})
}

// replaceAhead is the create half of a replacement under create_before_destroy. If it fails, Terraform goes
// back to the old resource, so the work is done under the old claim. Only its success takes a new one.
func (d *attempt) replaceAhead(ctx context.Context, earlier *marker.Deployment) (*provision.Claimed, error) {
	oldClaim, newClaim := earlier.Owner(), d.mark.Claim
	d.keepClaim(oldClaim)
	d.mark.Phase = marker.Reimaging
	turn := d.rewriting(marker.ToReimage, func(ctx context.Context) error { return d.reimage(ctx, oldClaim) })
	turn.Finish = func(ctx context.Context) error {
		d.mark.Claim = newClaim
		return d.complete(ctx)
	}
	if err := d.take(ctx, turn); err != nil {
		return nil, err
	}
	return &provision.Claimed{Node: d.Node, Claim: newClaim}, nil
}
