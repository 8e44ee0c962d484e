package provision

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

var powerTargets = []ironic.Verb{ironic.VerbPowerOn, ironic.VerbPowerOff, ironic.VerbReboot, ironic.VerbSoftPowerOff, ironic.VerbSoftReboot}

// ParsePowerTarget reads a power target in any letter case.
func ParsePowerTarget(text string) (ironic.Verb, error) {
	target := ironic.Verb(strings.Join(strings.Fields(strings.ToLower(text)), " "))
	if !slices.Contains(powerTargets, target) {
		return "", fmt.Errorf("%q is none of %q", text, powerTargets)
	}
	return target, nil
}

// Power asks for a power target and waits until the BMC has reached it.
func (h *Host) Power(ctx context.Context, target ironic.Verb, timeout time.Duration) error {
	goal := Goal("set the power to " + target)
	expected := ironic.VerbPowerOn
	if target == ironic.VerbPowerOff || target == ironic.VerbSoftPowerOff {
		expected = ironic.VerbPowerOff
	}
	if err := h.startPower(ctx, goal, target, timeout); err != nil {
		return h.Stopped(ctx, goal, err)
	}
	if err := h.awaitPower(ctx, goal, expected); err != nil {
		return err
	}
	return h.RereadIfMoved(ctx)
}

func (h *Host) awaitPower(ctx context.Context, goal Goal, expected ironic.Verb) error {
	watch := h.Client.Watch(h.Node.UUID)
	defer watch.Close()
	for waiting := true; waiting; waiting = h.Status.TargetPowerState != "" {
		if err := h.poll(ctx, watch); err != nil {
			return h.Stopped(ctx, goal, err)
		}
	}
	switch {
	case h.Status.LastError != "":
		return h.StepError(goal, Refusal("%s. %s", strings.TrimSuffix(h.Status.LastError, "."),
			adviceOn(h.Status.LastError, "Check that Ironic can reach the BMC")))
	case h.Status.PowerState != string(expected):
		return h.StepError(goal, Refusal("the BMC reports %q", h.Status.PowerState))
	default:
		return nil
	}
}

// PowerReason returns the reason of the turn that a power target needs, or "" if it takes no running host down.
func (h *Host) PowerReason(target ironic.Verb) marker.Reason {
	if h.Status.State != ironic.Active {
		return ""
	}
	return plan.ReasonOf(target)
}
