package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// nodeChange brings one node in line with a spec, for a create or an update.
type nodeChange struct {
	*nodeRun
	// configured is the spec as it was given, and spec has the BMC's interfaces too.
	configured, spec NodeSpec
	driver           ironic.Driver
	mark             marker.Node
	// expectedClaim is the claim that the node's marker may hold apart from ours.
	expectedClaim string
	// lacking is what the cleaning or servicing applies.
	lacking plan.Hardware
}

// newNodeChange takes the node's fields, if it exists, and whether the work may build its RAID.
func (p *Provisioner) newNodeChange(ctx context.Context, spec NodeSpec, current ironic.Document, buildsRAID bool) (*nodeChange, error) {
	change := &nodeChange{nodeRun: &nodeRun{Provisioner: p}, configured: spec}
	change.mark.Header, change.mark.Applied = marker.NewHeader(spec.digest()), &marker.Applied{}
	driver, err := p.awaitDriver(ctx, spec)
	if err != nil {
		return nil, err
	}
	change.driver, change.spec = driver, spec.withInterfaces(driver, current, buildsRAID)
	change.mark.Owned = change.spec.ownership()
	return change, nil
}

// awaitDriver does not wait for a driver that the server's release has dropped.
func (p *Provisioner) awaitDriver(ctx context.Context, spec NodeSpec) (ironic.Driver, error) {
	newest, err := p.Client.NewestOnServer(ctx)
	if err != nil {
		return ironic.Driver{}, err
	}
	removal := spec.BMCRemoval
	mayBeGone := removal != nil && int(newest) >= removal.API
	driver, err := p.Client.AwaitDriver(ctx, spec.Fields.Text("driver"), !mayBeGone)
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

// NodeUpdate is a change to a node that a resource has in its state.
type NodeUpdate struct {
	UUID, Claim string
	Spec        NodeSpec
	// Planned is the progress that the plan was made from.
	Planned plan.Progress
	Permit  plan.Permit
	// Resend is from NodeSpec.ChangedSecrets.
	Resend []string
}

// UpdateNode applies the spec, and does no work beyond what was planned.
func (p *Provisioner) UpdateNode(ctx context.Context, update NodeUpdate) (*Claimed, error) {
	node, err := p.Client.Nodes().Get(ctx, update.UUID)
	if ironic.KindOf(err) == ironic.NotFound && update.Planned.Recovery != "" {
		node, err = p.enrolAgain(ctx, update)
	}
	if err != nil {
		return nil, err
	}
	earlier, err := marker.OfNode(node)
	if err != nil {
		return nil, err
	}
	if earlier.TakenFrom(update.Claim) {
		return nil, notOurs(node)
	}
	change, err := p.newNodeChange(ctx, update.Spec, node.Fields, update.Spec.Lifecycle.BuildsRAID(update.Planned))
	if err != nil {
		return nil, err
	}
	change.nodeRun = p.permitted(node, update.Permit)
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
		return nil, err
	}

	work, progress, err := change.stillToDo(ctx, update.Planned)
	if err != nil {
		return nil, err
	}
	change.record(progress)
	if err := change.applySettings(ctx, owned, update.Resend); err != nil {
		return nil, err
	}
	if earlier != nil && earlier.Servicing && !work.Service {
		if err := change.awaitServiced(ctx); err != nil {
			return nil, err
		}
	}
	if err := change.finish(ctx, work); err != nil {
		return nil, err
	}
	return &Claimed{Node: change.node, Claim: change.mark.Claim}, nil
}

// stillToDo is the planned work, less the steps that have finished since.
func (c *nodeChange) stillToDo(ctx context.Context, planned plan.Progress) (plan.Work, plan.Progress, error) {
	work := c.spec.Lifecycle.Remaining(planned)
	now, err := plan.ProgressOf(c.node, "")
	if err != nil {
		return work, now, err
	}
	if now.State.Deployed() && (work.Clean || work.Inspect || work.Provide) {
		return work, now, c.stepError(Provide, amidDeployment(c.status, Provide))
	}
	work.Inspect = work.Inspect && !now.Inspected
	wanted := c.spec.Lifecycle.Wanted()
	if len(planned.Drifted) > 0 {
		_, other, err := CompareBIOS(ctx, c.Client, c.node.UUID, wanted.BIOS)
		if now = now.WithBIOSDrift(other); err != nil {
			return work, now, err
		}
	}
	if c.lacking = wanted.Lacking(planned).Lacking(now); work.Service {
		c.lacking = c.lacking.WithoutRAID()
	}
	work.Clean = work.Clean && !c.lacking.IsEmpty()
	// The plan has said that a host which this apply undeploys is not serviced.
	work.Service = work.Service && !c.lacking.IsEmpty() && now.State.Deployed()
	// What the plan took on trust, from an import or from before Ironic lost the node, goes into the marker.
	now.Recovery = planned.Recovery
	now.Inspected = now.Inspected || planned.Inspected
	now.Applied = now.AppliedParts(c.node.UUID, wanted).Or(planned.AppliedParts(c.node.UUID)).Stored()
	if now.Applied.Watched == nil && len(wanted.Lacking(now).BIOS) == 0 {
		now.Applied.Watched = c.watchable(ctx, wanted.BIOS)
	}
	return work, now, nil
}

func (c *nodeChange) record(progress plan.Progress) {
	c.mark.Inspected = progress.Inspected && c.node.InspectedAt == ""
	c.mark.Adopted = progress.Adopted || (c.spec.Lifecycle.Adopt && progress.State.Deployed())
	c.mark.Applied = progress.AppliedParts(c.node.UUID, c.spec.Lifecycle.Wanted()).Stored()
	c.mark.Recovery = progress.Recovery
}

// settle waits out a running step, during which Ironic refuses changes.
func (c *nodeChange) settle(ctx context.Context, owned marker.Ownership) error {
	if err := c.endUnwantedMaintenance(ctx, c.spec, owned.Maintenance); err != nil {
		return err
	}
	if err := c.reach(ctx, Settle); err != nil {
		return err
	}
	return c.rereadIfMoved(ctx)
}

// finish does the work, then restores what inspection and RAID overwrote.
func (c *nodeChange) finish(ctx context.Context, work plan.Work) error {
	if err := c.prepare(ctx, work); err != nil {
		return err
	}
	// Either request returns the node as the work has left it.
	var err error
	if c.mark.Done {
		err = c.rereadIfMoved(ctx)
	} else {
		c.mark.Done = true
		err = c.saveMarker(ctx)
	}
	if err != nil {
		return err
	}
	if err := c.patchSettings(ctx, marker.Ownership{}, nil); err != nil {
		return err
	}
	if c.spec.PowerTarget != "" {
		change := func() error { return c.power(ctx, c.spec.PowerTarget, c.spec.PowerTimeout) }
		if err := c.powerInTurn(ctx, c.spec.PowerTarget, change); err != nil {
			return err
		}
	}
	return c.startWantedMaintenance(ctx, c.spec)
}
