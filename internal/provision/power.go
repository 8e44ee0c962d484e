package provision

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// The power targets that Ironic knows.
const (
	PowerOn      = "power on"
	PowerOff     = "power off"
	Reboot       = "rebooting"
	SoftPowerOff = "soft power off"
	SoftReboot   = "soft rebooting"
)

// ParsePowerTarget reads a power target in any letter case.
func ParsePowerTarget(text string) (string, error) {
	switch target := strings.Join(strings.Fields(strings.ToLower(text)), " "); target {
	case PowerOn, PowerOff, Reboot, SoftPowerOff, SoftReboot:
		return target, nil
	default:
		return "", fmt.Errorf("%q is none of %q, %q, %q, %q and %q", text, PowerOn, PowerOff, Reboot, SoftPowerOff, SoftReboot)
	}
}

// power asks for a power target and waits until the BMC has reached it.
func (n *nodeRun) power(ctx context.Context, target string, timeout time.Duration) error {
	goal := Goal("set the power to " + target)
	expected := PowerOn
	if target == PowerOff || target == SoftPowerOff {
		expected = PowerOff
	}
	if err := n.Client.StartPower(ctx, n.node, target, timeout); err != nil {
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
	case n.status.PowerState != expected:
		return n.stepError(goal, refuse("the BMC reports %q", n.status.PowerState))
	default:
		return n.rereadIfMoved(ctx)
	}
}
