package provision

import (
	"context"
	"errors"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	// ourMaintenance lets a later run recognise maintenance that a killed run left on.
	ourMaintenance = "terraform-provider-ironic is changing a setting"
	faultCleaning  = "clean failure"
)

// isLeftover reports whether a node's maintenance is ours, or Ironic's note of
// a failed cleaning, which only trying again can settle.
func isLeftover(node ironic.Status) bool {
	return node.MaintenanceReason == ourMaintenance || (node.Fault == faultCleaning && !node.State.Deployed())
}

// despiteState makes a change that Ironic allows in most states only during
// maintenance. The other way round, through "manageable", would clean the host.
func (j *journey) despiteState(ctx context.Context, change func() error) error {
	refusal := change()
	if ironic.KindOf(refusal) != ironic.Conflict {
		return refusal
	}
	if err := j.reread(ctx); err != nil {
		return err
	}
	if j.status.Maintenance || Running(j.status) != "" {
		return refusal
	}
	return errors.Join(j.duringMaintenance(ctx, change), j.reread(ctx))
}

func (j *journey) duringMaintenance(ctx context.Context, change func() error) error {
	err := j.Client.StartMaintenance(ctx, j.node.UUID, ourMaintenance)
	if err == nil {
		err = change()
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	if endErr := j.Client.EndMaintenance(ctx, j.node.UUID); ironic.KindOf(endErr) != ironic.NotFound {
		return errors.Join(err, endErr)
	}
	return err
}

// endUnwantedMaintenance comes before a node's other changes, which
// maintenance might hold up.
func (j *journey) endUnwantedMaintenance(ctx context.Context, spec NodeSpec, wasOurs bool) error {
	unwanted := (spec.Maintenance != nil && !*spec.Maintenance) || (spec.Maintenance == nil && wasOurs)
	if !j.status.Maintenance || (!unwanted && j.status.MaintenanceReason != ourMaintenance) {
		return nil
	}
	if err := j.Client.EndMaintenance(ctx, j.node.UUID); err != nil {
		return err
	}
	return j.reread(ctx)
}

// startWantedMaintenance comes after them.
func (j *journey) startWantedMaintenance(ctx context.Context, spec NodeSpec) error {
	if !spec.wantsMaintenance() || (j.status.Maintenance && j.status.MaintenanceReason == spec.MaintenanceReason) {
		return nil
	}
	if err := j.Client.StartMaintenance(ctx, j.node.UUID, spec.MaintenanceReason); err != nil {
		return err
	}
	return j.reread(ctx)
}
