package node

import (
	"context"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// This file gives a host the RAID, BIOS settings and firmware that it lacks.

// steps puts firmware first, since new firmware may reset the settings.
func (c *work) steps(raid hardware.RAIDPlan) []hardware.Step {
	return slices.Concat(hardware.FirmwareSteps(c.lacking.Firmware), raid.Steps, c.lacking.BIOS)
}

func (c *work) clean(ctx context.Context) error {
	var raid hardware.RAIDPlan
	if c.lacking.RAID != nil {
		var err error
		if raid, err = c.spec.raidPlan(c.driver, c.Node.Fields); err != nil {
			return err
		}
	}
	steps := c.steps(raid)
	if len(steps) == 0 {
		return nil // The node's RAID interface has proved to have nothing to clear.
	}
	transition := ironic.Transition{Verb: ironic.VerbClean, Steps: plan.StepDocuments(steps)}
	if err := c.CheckSteps(ctx, provision.Clean, transition, steps); err != nil {
		return err
	}
	// Ironic first reads the BIOS when it verifies the BMC.
	if c.Status.State == ironic.Enroll {
		if err := c.Reach(ctx, provision.Manage); err != nil {
			return err
		}
	}
	if err := c.CheckHardware(ctx, provision.Clean, c.lacking); err != nil {
		return err
	}
	if err := c.Reach(ctx, provision.Withdraw); err != nil {
		return err
	}
	if raid.Target != nil {
		if err := c.Client.SetTargetRAID(ctx, c.Node.UUID, raid.Target); err != nil {
			return err
		}
	}
	return c.applyHardware(ctx, false, func() error { return c.ReachWith(ctx, provision.Clean, transition) })
}

// applyHardware notes the work in the marker before and after it.
func (c *work) applyHardware(ctx context.Context, servicing bool, work func() error) error {
	applying := c.lacking.Applied(c.Node.UUID)
	if applying.BIOS == c.mark.Applied.BIOS {
		applying.Watched = c.mark.Applied.Watched
	}
	c.mark.Applying, c.mark.CleaningSince, c.mark.Servicing = &applying, c.Status.StateChangedAt, servicing
	if err := c.saveMarker(ctx); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	list, err := provision.BIOSListOf(ctx, c.Client, c.Node.UUID, c.lacking.BIOS)
	if err != nil {
		return fmt.Errorf("the bios_settings were applied, and could not be read back: %w", err)
	}
	applying.Watched, _ = list.Compare(c.lacking.BIOS)
	c.mark.Applied = applying.Or(*c.mark.Applied).Stored()
	c.mark.Applying, c.mark.CleaningSince, c.mark.Servicing = nil, "", false
	missed := list.NotTaken(c.lacking.BIOS)
	if len(missed) > 0 {
		c.mark.Applied.BIOS, c.mark.Applied.Watched = "", nil
	}
	if err := c.saveMarker(ctx); err != nil || len(missed) == 0 {
		return err
	}
	return fmt.Errorf("the BMC of host %s took its bios_settings without an error, but does not show them all:\n\n%s\n\n"+
		"A setting may be read-only, or depend on another. Correct or remove it, then apply again", c.Node.Label(), plan.Bullets(missed))
}

// watchable lists the BIOS settings that Ironic shows as they are wanted. Without its answer, their drift is shown and not repaired.
func (c *work) watchable(ctx context.Context, wanted []hardware.Step) []string {
	list, _ := provision.BIOSListOf(ctx, c.Client, c.Node.UUID, wanted)
	same, _ := list.Compare(wanted)
	return same
}
