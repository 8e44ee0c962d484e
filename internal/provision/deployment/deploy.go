package deployment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// stagingGrace is how long this run waits for another run that has written its marker, and has not sent its verb yet.
const stagingGrace = 5 * time.Second

// deploy takes a host that runs nothing to "active", or waits for the deploy that an earlier run began.
func (d *attempt) deploy(ctx context.Context) error {
	if err := d.Client.Supports(ctx, d.Transition(ironic.VerbDeploy, d.Node.Name)); err != nil {
		return err
	}
	if !d.Status.State.Deployed() {
		if err := provision.FitOf(d.Node).Check(ctx, d.Client, *d.write(ironic.VerbDeploy)); err != nil {
			return fmt.Errorf("host %s was not deployed, because %w", d.Node.Label(), err)
		}
	}
	if err := d.lock(); err != nil {
		return err
	}
	err := d.withRetries(ctx, d.tryDeploy)
	if lostRace(err) {
		d.staged = false
		return cmp.Or(err, d.removeMisplacedMarker(ctx))
	}
	return err
}

// reimage undeploys the host, and then deploys it.
func (d *attempt) reimage(ctx context.Context, claim string) error {
	if err := undeploy(ctx, d.Host, claim); err != nil {
		return err
	}
	if err := d.Reread(ctx); err != nil {
		return err
	}
	return d.deploy(ctx)
}

func (d *attempt) tryDeploy(ctx context.Context) error {
	earlier, err := d.provideAndReadMarker(ctx)
	if err != nil {
		return err
	}
	switch verdict := d.verdict(earlier); {
	case verdict == marker.Resume:
		d.Client.Logf(ctx, "resuming the deployment of %s, which is %q", d.Node.Label(), d.Node.State)
		d.watch(earlier)
		return d.Reach(ctx, provision.Deploy)
	case verdict == marker.Done:
		return d.lostRaceError() // Another run has finished the same content while this one waited.
	case verdict == marker.Redo || (d.Node.State.Deployed() && !plan.SiteOf(d.Node).MayRetry(d.hasContentOf(earlier))):
		return errors.New("node " + plan.Occupied(plan.SiteOf(d.Node)))
	case !d.Node.State.Deployed() && d.Node.InstanceUUID != "" && d.Node.AllocationUUID == "" && (earlier == nil || earlier.Instance != d.Node.InstanceUUID):
		return fmt.Errorf("node %s is reserved for instance %s by someone else, and was left as it is. Choose another node, or clear its instance_uuid", d.Node.Label(), d.Node.InstanceUUID)
	}

	membership := marker.OfRollout(d.Node).Membership
	if err := d.stage(ctx, provision.Deploy, earlier); err != nil {
		return err
	}
	if err = setVIFs(ctx, d.Host, d.VIFs, nil); err == nil {
		err = d.ReachWith(ctx, provision.Deploy, d.request(ironic.VerbDeploy))
	}
	if wasRefused(ctx, err) && d.Status.State == ironic.Available {
		// Ironic would refuse it again, so there is nothing to resume. A host that was a member before stays one, and counts as down.
		// So does the founder, because others may be following it already.
		if d.founding == marker.Founder {
			membership = d.Rollout.Membership()
		}
		undoErr := cmp.Or(setVIFs(ctx, d.Host, nil, d.VIFs), d.Unstage(ctx, d.mark.Claim), d.SetMembership(ctx, membership))
		if d.staged = undoErr != nil; d.staged {
			d.Client.Logf(ctx, "could not take back the preparations for the deploy of %s: %v", d.Node.Label(), undoErr)
		}
	}
	return err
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

// provideAndReadMarker makes an undeployed node available, and returns any marker on it.
func (d *attempt) provideAndReadMarker(ctx context.Context) (*marker.Deployment, error) {
	if !d.Node.State.Deployed() {
		if err := d.Provide(ctx, *d.write(ironic.VerbDeploy)); err != nil {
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
	if err := cmp.Or(web.Sleep(ctx, stagingGrace), d.Reread(ctx)); err != nil {
		return nil, err
	}
	return marker.OfDeployment(d.Node)
}

// wasRefused reports whether Ironic turned a request down, so that it did nothing.
func wasRefused(ctx context.Context, err error) bool {
	refused := new(ironic.Error)
	return errors.As(err, &refused) && refused.Status/100 == 4 && ctx.Err() == nil
}
