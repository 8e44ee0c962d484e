package node

import (
	"context"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// This file is about the servicing and the power changes that take a node's running host down.

// downtime returns the work that needs a turn, or nil if there is none.
func (c *work) downtime(services bool, timeout time.Duration) *provision.NodeWork {
	power := c.PowerReason(c.spec.PowerTarget)
	if !services && power == "" {
		return nil
	}
	work := &provision.NodeWork{Reason: power, EndsDown: power.LeavesDown(), Timeout: timeout, Power: c.powerLast}
	if services {
		steps := c.steps(hardware.RAIDPlan{})
		transition := ironic.Transition{Verb: ironic.VerbService, Steps: plan.StepDocuments(steps)}
		work.Reason = marker.ToService
		work.Check = func(ctx context.Context) error {
			if err := c.CheckSteps(ctx, provision.Service, transition, steps); err != nil {
				return err
			}
			return c.CheckHardware(ctx, provision.Service, c.lacking)
		}
		work.Service = func(ctx context.Context) error {
			if err := c.Reread(ctx); err != nil {
				return err
			}
			return c.applyHardware(ctx, true, func() error { return c.KeepingSystem(ctx, provision.Service, transition, "") })
		}
	}
	return work
}

// powerLast does the last part of a node's update: its power target, and then its maintenance.
func (c *work) powerLast(ctx context.Context, booted bool) error {
	if c.mark.PowerOwed != "" {
		// The deployment's work may have moved the node since this reading.
		if err := c.Reread(ctx); err != nil {
			return err
		}
	}
	if c.spec.PowerTarget != "" && (!booted || plan.ReasonOf(c.spec.PowerTarget) != marker.ToReboot) {
		if err := c.Power(ctx, c.spec.PowerTarget, c.spec.PowerTimeout); err != nil {
			return err
		}
	}
	if c.mark.PowerOwed != "" {
		c.mark.PowerOwed = ""
		if err := c.saveMarker(ctx); err != nil {
			return err
		}
	}
	return startWantedMaintenance(ctx, c.Host, c.spec)
}

// conclude does what is left after finish. If that takes the host down, it waits for the deployment's turn
// where the plan has given the deployment an update for it, and otherwise takes a turn of its own.
func (c *work) conclude(ctx context.Context, change Change, services bool) error {
	limited, cancel := context.WithTimeout(ctx, change.Timeout)
	defer cancel()
	work := c.downtime(services, change.Timeout)
	switch {
	case work == nil:
		return c.powerLast(limited, false)
	case change.Defers:
		// State will hold the power target from now on, so only the marker can say that it is still owed.
		c.mark.PowerOwed = c.spec.PowerTarget
		if err := c.saveMarker(limited); err != nil {
			return err
		}
		c.Run.Defer(c.Node.UUID, work)
		return nil
	}
	party, err := c.Outside(c.spec.SkipHooks)
	if err != nil {
		return err
	}
	return c.TakeTurn(ctx, c.With(provision.Turn{Party: party}, work))
}

// awaitServiced ends a servicing outside the deployment whose run was cut. Ironic has done its part, but the system may still be booting.
func (c *work) awaitServiced(ctx context.Context, timeout time.Duration) error {
	if !c.Status.RunsItsSystem() || marker.OfRollout(c.Node).Turn != "" {
		return nil
	}
	party, _ := c.Outside(true) // It refuses nothing then.
	return c.TakeTurn(ctx, provision.Turn{Reason: marker.ToService, Party: party, Begun: true, Timeout: timeout})
}
