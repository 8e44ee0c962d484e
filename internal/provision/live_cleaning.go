package provision

import (
	"context"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// longestSilence covers a server's boot, before its agent's first heartbeat.
const longestSilence = 10 * time.Minute

// AwaitLiveCleaning lets a cleaning end for as long as it shows signs of life,
// because an abort leaves data on the disks. Each heartbeat of the agent renews
// provision_updated_at. It leaves half of the time for aborting a silent one.
func (h *Host) AwaitLiveCleaning(ctx context.Context) error {
	patience := longestSilence
	if deadline, set := ctx.Deadline(); set {
		patience = min(patience, time.Until(deadline)/2)
	}
	watch := h.Client.Watch(h.Node.UUID)
	defer watch.Close()

	// Only the first stamp is compared with our clock, which may differ from Ironic's.
	lastSign := time.Now()
	if stamped, err := time.Parse(time.RFC3339, h.Status.StateChangedAt); err == nil && stamped.Before(lastSign) {
		lastSign = stamped
	}
	for {
		before := h.Status
		alive := before.State == ironic.CleanWait && !before.Maintenance && time.Since(lastSign) < patience
		if !alive && before.State != ironic.Cleaning && before.State != ironic.Deleting {
			return nil
		}
		if err := h.poll(ctx, watch); err != nil {
			return err
		}
		if h.Status.StateChangedAt != before.StateChangedAt {
			lastSign = time.Now()
		}
	}
}

// abortSilentCleaning is for an undeploy that finds its cleaning under way. One
// whose agent has died would hold it up until Ironic's own timeout, so it is started anew.
func (h *Host) abortSilentCleaning(ctx context.Context) error {
	if h.Status.State != ironic.CleanWait || !h.Status.AwaitsErasure() {
		return nil
	}
	if err := h.AwaitLiveCleaning(ctx); err != nil {
		return h.Stopped(ctx, Undeploy, err)
	}
	switch h.Status.State {
	case ironic.CleanWait:
		return h.Reach(ctx, Remove)
	case ironic.CleanFailed:
		return h.StepError(Undeploy, Instruction{Kind: Failed, Verb: ironic.VerbClean})
	default:
		return nil
	}
}
