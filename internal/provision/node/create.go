// Package node enrols, changes and deletes nodes.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/port"
)

// Create enrols a node, or resumes an earlier run's, and takes it as far as
// the spec says. If Ironic fails a step, the node comes back with the error,
// for a destroy to remove. After any other error it is left to be resumed. ctx must have a deadline.
func Create(ctx context.Context, run *provision.Run, spec Spec, permit plan.Permit) (*provision.Claimed, error) {
	if err := run.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	change, err := newWork(ctx, run, spec, nil, spec.Lifecycle.Clean)
	if err != nil {
		return nil, err
	}
	fresh, err := change.enrol(ctx)
	if err != nil {
		return nil, err
	}

	change.Permit = permit.Enrolled(change.Node.UUID)
	takenOver := change.Node.State.Deployed()
	if fresh {
		err = change.finishFresh(ctx)
	} else {
		err = change.resume(ctx)
	}
	if deadline, _ := ctx.Deadline(); err == nil {
		err = change.conclude(ctx, Change{Timeout: time.Until(deadline)}, false)
	}
	claimed := &provision.Claimed{Node: change.Node, Claim: change.mark.Claim, TakenOver: takenOver}
	var taken *port.MACTakenError
	switch _, stepFailed := provision.FailedStep(err); {
	case err == nil:
		return claimed, nil
	case errors.Is(err, provision.ErrNotOurs):
		return nil, err
	case stepFailed && change.Reread(ctx) == nil && !change.Status.State.Deployed():
		claimed.Node = change.Node
		return claimed, err
	case errors.As(err, &taken) && change.Status.State == ironic.Enroll:
		// Applying again cannot help, so leave nothing behind.
		return nil, cmp.Or(err, run.Client.Nodes().Delete(ctx, change.Node.UUID))
	default:
		return nil, &provision.UnfinishedError{What: "node", UUID: change.Node.UUID, Err: err}
	}
}

// enrol makes the node's record, or finds the one to resume.
func (c *work) enrol(ctx context.Context) (fresh bool, err error) {
	if c.spec.Lifecycle.Wanted().RAID != nil {
		if _, err := c.spec.raidPlan(c.driver, nil); err != nil {
			return false, err
		}
	}
	name := c.spec.Fields.Text("name")
	if name == "" {
		if found, err := c.findUnnamed(ctx); found || err != nil {
			return false, err
		}
	}

	id := uuid.NewString()
	c.Run.Locks.Take(id)
	err = c.See(c.Client.Nodes().Create(ctx, c.enrolment(id)))
	if ironic.IsDown(err) || (err != nil && ctx.Err() != nil) {
		return false, fmt.Errorf("%w\n\nIf Ironic did enrol the node, as %s, the next apply resumes it", err, id)
	}
	if ironic.KindOf(err) != ironic.Duplicate || name == "" {
		return true, err
	}

	if err := c.See(c.Client.Nodes().Get(ctx, name)); err != nil {
		return false, err
	}
	if ours, err := c.take(ctx, c.Node); ours || err != nil {
		return false, err
	}
	return false, fmt.Errorf("the name %s already belongs to node %s, which is %q and was not made from this configuration. Choose another name, or import that node", name, c.Node.UUID, c.Node.State)
}

func (c *work) enrolment(id string) ironic.Document {
	body := maps.Clone(c.spec.Fields)
	delete(body, "owner") // Without Keystone, Ironic 21 takes an owner only in a patch.
	body["uuid"] = id
	body["extra"] = c.extra()
	if len(c.spec.DriverInfo) > 0 {
		body["driver_info"] = c.spec.DriverInfo
	}
	properties := ironic.Document{}
	maps.Copy(properties, c.spec.Properties)
	if len(c.spec.Capabilities) > 0 {
		properties["capabilities"] = hardware.FormatCapabilities(c.spec.Capabilities)
	}
	body["properties"] = properties
	return body
}

// findUnnamed looks for an earlier try at a node that has no name to collide on.
func (c *work) findUnnamed(ctx context.Context) (bool, error) {
	if len(c.spec.Ports) > 0 {
		first, err := c.Client.PortByMAC(ctx, c.spec.Ports[0].MAC)
		if err == nil {
			if err := c.See(c.Client.Nodes().Get(ctx, first.NodeUUID)); err != nil {
				return false, err
			}
			if ours, err := c.take(ctx, c.Node); ours || err != nil {
				return ours, err
			}
			return false, &port.MACTakenError{MAC: first.Address, Owner: c.Node}
		}
		if ironic.KindOf(err) != ironic.NotFound {
			return false, err
		}
	}

	filter := url.Values{"driver": {c.spec.Fields.Text("driver")}, "fields": {"uuid,name,extra"}}
	if len(c.spec.Ports) > 0 {
		filter.Set("provision_state", string(ironic.Enroll)) // Ports come before any step.
	}
	nodes, err := c.Client.Nodes().List(ctx, filter)
	if err != nil {
		return false, err
	}
	for _, node := range nodes {
		mark, _ := marker.OfNode(node) // Someone else's damaged marker is not our concern.
		if node.Name == "" && mark != nil && !mark.Done && c.configured.hasDigest(mark.Digest) && c.Run.Locks.Take(node.UUID) {
			return true, c.See(c.Client.Nodes().Get(ctx, node.UUID))
		}
	}
	return false, nil
}

// take reports whether this create resumes a node. No two creates of one run do.
func (c *work) take(ctx context.Context, node *ironic.Node) (bool, error) {
	ours, err := c.configured.Resumes(node)
	if ours {
		c.Client.Logf(ctx, "resuming the enrolment of %s, which is %q", node.Label(), node.State)
	}
	return ours && c.Run.Locks.Take(node.UUID), err
}

func (c *work) finishFresh(ctx context.Context) error {
	c.expectedClaim = c.mark.Claim
	for _, wanted := range c.spec.Ports {
		if err := c.createPort(ctx, wanted); err != nil {
			return err
		}
	}
	if err := c.applyTraits(ctx, nil); err != nil {
		return err
	}
	if err := c.patchSettings(ctx, marker.Ownership{}, nil); err != nil {
		return err
	}
	c.lacking = c.spec.Lifecycle.Wanted()
	return c.finish(ctx, c.spec.Lifecycle.Remaining(plan.Progress{State: ironic.Enroll, Applied: c.mark.Applied}))
}

func (c *work) resume(ctx context.Context) error {
	earlier, err := marker.OfNode(c.Node)
	if earlier == nil {
		return cmp.Or(err, provision.NotOurs(c.Node))
	}
	c.expectedClaim = earlier.Claim
	if err := c.settle(ctx, earlier.Owned); err != nil {
		return err
	}
	progress, err := plan.ProgressOf(c.Node, "")
	if err != nil {
		return err
	}
	work := c.spec.Lifecycle.Remaining(progress)
	c.lacking, work.Service = c.spec.Lifecycle.Wanted().Lacking(progress), false // The plan of a create shows no reboot.
	if c.spec.Lifecycle.Adopt && (work.Clean || work.Provide) && c.Pass(provision.Clean, ironic.VerbClean) != nil {
		return c.StepError(provision.Adopt, provision.Refusal("Ironic already knows that it runs nothing, and the plan showed no cleaning. Remove adopt = true from this node, or import it"))
	}
	c.mark.Done = earlier.Done
	c.record(progress)
	if err := c.applySettings(ctx, earlier.Owned, slices.Collect(maps.Keys(c.spec.DriverInfo))); err != nil {
		return err
	}
	if progress.State.Deployed() {
		c.spec.PowerTarget = "" // It was meant for a host that runs nothing yet.
	}
	return c.finish(ctx, work)
}
