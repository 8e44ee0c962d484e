package operation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

const (
	// defaultPowerTimeout outlasts the ten minutes that Ironic gives a soft power off.
	defaultPowerTimeout   = 15 * time.Minute
	powerProgressInterval = 10 * time.Second
)

// SetPower takes a node, by UUID or name, to the power target in request.Verb. A timeout of zero leaves Ironic its own.
func SetPower(ctx context.Context, run *provision.Run, id string, request Request) error {
	node, err := run.Client.Nodes().Get(ctx, id)
	if err != nil {
		return err
	}
	h := run.Permitted(node, request.Permit)
	h.Progress = request.Progress
	change := func(ctx context.Context) error {
		return powerWithProgress(ctx, h, request.Verb, request.Timeout, request.Progress)
	}
	if reason := h.PowerReason(request.Verb); reason != "" {
		// The change has its own limit, and so has the wait for ready.
		return inTurn(ctx, h, request, provision.Turn{Reason: reason, Verbs: change, Timeout: provision.NoTimeout})
	}
	return change(ctx)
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
