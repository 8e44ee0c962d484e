package node

import (
	"context"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// work brings one node in line with a spec, for a create or an update.
type work struct {
	*provision.Host
	// configured is the spec as it was given, and spec has the BMC's interfaces too.
	configured, spec Spec
	driver           ironic.Driver
	mark             marker.Node
	// expectedClaim is the claim that the node's marker may hold apart from ours.
	expectedClaim string
	// lacking is what the cleaning or servicing applies.
	lacking plan.Hardware
}

// newWork takes the node's fields, if it exists, and whether the work may build its RAID.
func newWork(ctx context.Context, run *provision.Run, spec Spec, current ironic.Document, buildsRAID bool) (*work, error) {
	change := &work{Host: &provision.Host{Run: run, Client: run.Client}, configured: spec}
	change.mark.Header, change.mark.Applied = marker.NewHeader(spec.digest()), &marker.Applied{}
	driver, err := awaitDriver(ctx, run, spec)
	if err != nil {
		return nil, err
	}
	change.driver, change.spec = driver, spec.withInterfaces(driver, current, buildsRAID)
	change.mark.Owned = change.spec.ownership()
	return change, nil
}

// awaitDriver does not wait for a driver that the server's release has dropped.
func awaitDriver(ctx context.Context, run *provision.Run, spec Spec) (ironic.Driver, error) {
	newest, err := run.Client.NewestOnServer(ctx)
	if err != nil {
		return ironic.Driver{}, err
	}
	removal := spec.BMCRemoval
	mayBeGone := removal != nil && int(newest) >= removal.API
	driver, err := run.Client.AwaitDriver(ctx, spec.Fields.Text("driver"), !mayBeGone)
	switch {
	case !mayBeGone:
	case ironic.KindOf(err) == ironic.NoConductor,
		driver.IsListed() && removal.PowerInterface != "" && !driver.Offers("power", removal.PowerInterface) && !driver.Offers("power", driver.Name()),
		// With no list to look at, only a later release than that is proof.
		err == nil && !driver.IsListed() && int(newest) > removal.API:
		return driver, removal
	}
	return driver, err
}

// Change is a change to a node that a resource has in its state.
type Change struct {
	UUID, Claim string
	Spec        Spec
	// Planned is the progress that the plan was made from.
	Planned plan.Progress
	Permit  plan.Permit
	// Resend is from Spec.ChangedSecrets.
	Resend []string
	// Defers says that work which takes the host down is left to the turn of its deployment.
	Defers bool
	// Timeout bounds the work. The wait for a turn has its own.
	Timeout time.Duration
}

// Update applies the spec, and does no work beyond what was planned.
func Update(ctx context.Context, run *provision.Run, update Change) (*provision.Claimed, error) {
	limited, cancel := context.WithTimeout(ctx, update.Timeout)
	defer cancel()
	change, services, err := updateAtOnce(limited, run, update)
	if err == nil {
		err = change.conclude(ctx, update, services)
	}
	if err != nil {
		return nil, err
	}
	return &provision.Claimed{Node: change.Node, Claim: change.mark.Claim}, nil
}

// updateAtOnce does all that needs no turn. services says that a servicing is still to come.
func updateAtOnce(ctx context.Context, run *provision.Run, update Change) (_ *work, services bool, _ error) {
	node, err := run.Client.Nodes().Get(ctx, update.UUID)
	if ironic.KindOf(err) == ironic.NotFound && update.Planned.Recovery != "" {
		node, err = enrolAgain(ctx, run, update)
	}
	if err != nil {
		return nil, false, err
	}
	earlier, err := marker.OfNode(node)
	if err != nil {
		return nil, false, err
	}
	if earlier.TakenFrom(update.Claim) {
		return nil, false, provision.NotOurs(node)
	}
	change, err := newWork(ctx, run, update.Spec, node.Fields, update.Spec.Lifecycle.BuildsRAID(update.Planned))
	if err != nil {
		return nil, false, err
	}
	change.Host = run.Permitted(node, update.Permit)
	change.mark.Done = true

	// A resource without a claim has set nothing yet, so it removes nothing.
	var owned marker.Ownership
	if update.Claim != "" {
		change.mark.Claim = update.Claim
	}
	if earlier != nil {
		change.expectedClaim = earlier.Claim
		if update.Claim != "" {
			owned = earlier.Owned
		}
	}
	if err := change.settle(ctx, owned); err != nil {
		return nil, false, err
	}

	work, progress, err := change.stillToDo(ctx, update.Planned)
	if err != nil {
		return nil, false, err
	}
	change.record(progress)
	switch target := update.Spec.PowerTarget; {
	case earlier != nil && earlier.PowerOwed == target:
		change.mark.PowerOwed = target
	case update.Planned.PowerOwed == target:
		change.spec.PowerTarget = "" // It has been reached since the plan's last refresh.
	}
	if err := change.applySettings(ctx, owned, update.Resend); err != nil {
		return nil, false, err
	}
	if earlier != nil && earlier.Servicing && !work.Service {
		if err := change.awaitServiced(ctx, update.Timeout); err != nil {
			return nil, false, err
		}
	}
	return change, work.Service, change.finish(ctx, work)
}

// stillToDo is the planned work, less the steps that have finished since.
func (c *work) stillToDo(ctx context.Context, planned plan.Progress) (plan.Work, plan.Progress, error) {
	work := c.spec.Lifecycle.Remaining(planned)
	now, err := plan.ProgressOf(c.Node, "")
	if err != nil {
		return work, now, err
	}
	if now.State.Deployed() && (work.Clean || work.Inspect || work.Provide) {
		return work, now, c.StepError(provision.Provide, provision.AmidDeployment(c.Status, provision.Provide))
	}
	now = now.WithFirmwareOf(planned)
	work.Inspect = work.Inspect && !now.Inspected
	wanted := c.spec.Lifecycle.Wanted()
	if len(planned.Drifted) > 0 {
		list, err := provision.BIOSListOf(ctx, c.Client, c.Node.UUID, wanted.BIOS)
		_, other := list.Compare(wanted.BIOS)
		if now = now.WithBIOSDrift(other); err != nil {
			return work, now, err
		}
	}
	if c.lacking = wanted.Lacking(planned).Lacking(now); work.Service {
		c.lacking = c.lacking.WithoutRAID()
	}
	work.Clean = work.Clean && !c.lacking.IsEmpty()
	// A host that this apply has undeployed gets its settings by a later cleaning.
	work.Service = work.Service && !c.lacking.IsEmpty() && now.State.Deployed()
	// What the plan took on trust, from an import or from before Ironic lost the node, goes into the marker.
	now.Recovery = planned.Recovery
	now.Inspected = now.Inspected || planned.Inspected
	now.Applied = now.AppliedParts(c.Node.UUID, wanted).Or(planned.AppliedParts(c.Node.UUID)).Stored()
	if now.Applied.Watched == nil && len(wanted.Lacking(now).BIOS) == 0 {
		now.Applied.Watched = c.watchable(ctx, wanted.BIOS)
	}
	return work, now, nil
}

func (c *work) record(progress plan.Progress) {
	c.mark.Inspected = progress.Inspected && c.Node.InspectedAt == ""
	c.mark.Adopted = progress.Adopted || (c.spec.Lifecycle.Adopt && progress.State.Deployed())
	c.mark.Applied = progress.AppliedParts(c.Node.UUID, c.spec.Lifecycle.Wanted()).Stored()
	c.mark.Recovery = progress.Recovery
}

// settle waits until no step is running, because Ironic refuses changes during one.
func (c *work) settle(ctx context.Context, owned marker.Ownership) error {
	if err := endUnwantedMaintenance(ctx, c.Host, c.spec, owned.Maintenance); err != nil {
		return err
	}
	if err := c.Reach(ctx, provision.Settle); err != nil {
		return err
	}
	return c.RereadIfMoved(ctx)
}

// finish does the work, then restores what inspection and RAID overwrote.
func (c *work) finish(ctx context.Context, work plan.Work) error {
	if err := c.prepare(ctx, work); err != nil {
		return err
	}
	// Either request returns the node as the work has left it.
	var err error
	if c.mark.Done {
		err = c.RereadIfMoved(ctx)
	} else {
		c.mark.Done = true
		err = c.saveMarker(ctx)
	}
	if err != nil {
		return err
	}
	return c.patchSettings(ctx, marker.Ownership{}, nil)
}
