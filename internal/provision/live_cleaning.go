package provision

import (
	"context"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// longestSilence covers a server's boot, before its agent's first heartbeat.
const longestSilence = 10 * time.Minute

// awaitLiveCleaning lets a cleaning end for as long as it shows signs of life,
// because an abort leaves data on the disks. Each heartbeat of the agent renews
// provision_updated_at. It leaves half of the time for aborting a silent one.
func (n *nodeRun) awaitLiveCleaning(ctx context.Context) error {
	patience := longestSilence
	if deadline, set := ctx.Deadline(); set {
		patience = min(patience, time.Until(deadline)/2)
	}
	watch := n.Client.Watch(n.node.UUID)
	defer watch.Close()

	// Only the first stamp is compared with our clock, which may differ from Ironic's.
	lastSign := time.Now()
	if stamped, err := time.Parse(time.RFC3339, n.status.StateChangedAt); err == nil && stamped.Before(lastSign) {
		lastSign = stamped
	}
	for {
		before := n.status
		alive := before.State == ironic.CleanWait && !before.Maintenance && time.Since(lastSign) < patience
		if !alive && before.State != ironic.Cleaning && before.State != ironic.Deleting {
			return nil
		}
		if err := n.poll(ctx, watch); err != nil {
			return err
		}
		if n.status.StateChangedAt != before.StateChangedAt {
			lastSign = time.Now()
		}
	}
}

// abortSilentCleaning is for an undeploy that finds its cleaning under way. One
// whose agent has died would hold it up until Ironic's own timeout, so it is started anew.
func (n *nodeRun) abortSilentCleaning(ctx context.Context) error {
	if n.status.State != ironic.CleanWait || !n.status.AwaitsErasure() {
		return nil
	}
	if err := n.awaitLiveCleaning(ctx); err != nil {
		return n.stopped(ctx, Undeploy, err)
	}
	switch n.status.State {
	case ironic.CleanWait:
		return n.reach(ctx, Remove)
	case ironic.CleanFailed:
		return n.stepError(Undeploy, Step{Action: Failed, Verb: ironic.VerbClean})
	default:
		return nil
	}
}
