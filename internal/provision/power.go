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
func (j *journey) power(ctx context.Context, target string, timeout time.Duration) error {
	goal := Goal("set the power to " + target)
	expected := PowerOn
	if target == PowerOff || target == SoftPowerOff {
		expected = PowerOff
	}
	if err := j.Client.StartPower(ctx, j.node, target, timeout); err != nil {
		return j.stopped(ctx, goal, err)
	}
	watch := j.Client.Watch(j.node.UUID)
	defer watch.Close()
	for waiting := true; waiting; waiting = j.status.TargetPowerState != "" {
		if err := j.poll(ctx, watch); err != nil {
			return j.stopped(ctx, goal, err)
		}
	}
	switch {
	case j.status.LastError != "":
		return j.stepError(goal, refuse("%s. %s", strings.TrimSuffix(j.status.LastError, "."),
			adviceOn(j.status.LastError, "Check that Ironic can reach the BMC")))
	case j.status.PowerState != expected:
		return j.stepError(goal, refuse("the BMC reports %q", j.status.PowerState))
	default:
		return j.rereadIfMoved(ctx)
	}
}
