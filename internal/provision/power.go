package provision

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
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

// power asks for a power target and waits until the BMC has reached it.
func (n *nodeRun) power(ctx context.Context, target ironic.Verb, timeout time.Duration) error {
	goal := Goal("set the power to " + target)
	expected := ironic.VerbPowerOn
	if target == ironic.VerbPowerOff || target == ironic.VerbSoftPowerOff {
		expected = ironic.VerbPowerOff
	}
	if err := n.startPower(ctx, goal, target, timeout); err != nil {
		return n.stopped(ctx, goal, err)
	}
	watch := n.Client.Watch(n.node.UUID)
	defer watch.Close()
	for waiting := true; waiting; waiting = n.status.TargetPowerState != "" {
		if err := n.poll(ctx, watch); err != nil {
			return n.stopped(ctx, goal, err)
		}
	}
	switch {
	case n.status.LastError != "":
		return n.stepError(goal, refuse("%s. %s", strings.TrimSuffix(n.status.LastError, "."),
			adviceOn(n.status.LastError, "Check that Ironic can reach the BMC")))
	case n.status.PowerState != string(expected):
		return n.stepError(goal, refuse("the BMC reports %q", n.status.PowerState))
	default:
		return n.rereadIfMoved(ctx)
	}
}
