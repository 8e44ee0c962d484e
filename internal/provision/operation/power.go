package operation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

const (
	// defaultPowerTimeout outlasts the ten minutes that Ironic gives a soft power off.
	defaultPowerTimeout   = 15 * time.Minute
	powerProgressInterval = 10 * time.Second
)

// SetPower takes a node, by UUID or name, to a power target, whoever manages it.
// A timeout of zero leaves Ironic its own. progress is called on the caller's goroutine.
func SetPower(ctx context.Context, run *provision.Run, id string, target ironic.Verb, permit plan.Permit, timeout time.Duration, progress func(string)) error {
	node, err := run.Client.Nodes().Get(ctx, id)
	if err != nil {
		return err
	}
	h := run.Permitted(node, permit)
	h.Progress = progress
	return h.PowerInTurn(ctx, target, func() error { return powerWithProgress(ctx, h, target, timeout, progress) })
}

func powerWithProgress(ctx context.Context, h *provision.Host, target ironic.Verb, timeout time.Duration, progress func(string)) error {
	node := h.Node
	h.Progress = nil // The change is watched on another goroutine.
	limit := cmp.Or(timeout, defaultPowerTimeout)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	progress(fmt.Sprintf("Host %s is %q: asking for %q", node.Label(), cmp.Or(node.PowerState, "unknown"), target))
	ended, began := make(chan error), time.Now()
	go func() { ended <- h.Power(ctx, target, timeout) }()
	for {
		select {
		case <-time.After(powerProgressInterval):
			progress(fmt.Sprintf("Host %s: still waiting for %q after %s", node.Label(), target, time.Since(began).Round(time.Second)))
		case err := <-ended:
			// The usual advice, to apply again, would reboot the host twice.
			if stopped := new(provision.StoppedError); errors.As(err, &stopped) && stopped.TimedOut {
				return fmt.Errorf("host %s did not finish %q within %s: %w.\n\nIronic may still finish it, so look at the host before you try again with a longer timeout",
					node.Label(), target, limit, stopped.Err)
			}
			if err == nil {
				progress(fmt.Sprintf("Host %s is now %q", node.Label(), h.Status.PowerState))
			}
			return err
		}
	}
}
