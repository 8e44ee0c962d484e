package node

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// prepare does the work, in the order that RAID, inspection and ports need.
func (c *work) prepare(ctx context.Context, work plan.Work) error {
	if work.Adopt {
		c.mark.Adopted = true
		return c.Reach(ctx, provision.Adopt)
	}
	if work.Manage {
		if err := c.Reach(ctx, provision.Manage); err != nil {
			return err
		}
	}
	if work.Clean && work.Inspect {
		if err := c.findPorts(ctx); err != nil {
			return err
		}
	}
	if work.Clean {
		if err := c.clean(ctx); err != nil {
			return err
		}
	}
	if work.Inspect {
		if err := c.Reach(ctx, provision.Inspect); err != nil {
			return err
		}
		// Inspection edits ports, and Ironic allows their repair only now.
		if err := c.ensurePorts(ctx); err != nil {
			return err
		}
	}
	if work.Provide {
		return c.Provide(ctx, provision.Write{})
	}
	return nil
}

// findPorts inspects a node that has no port, because the agent that cleans it needs one to find its node. The
// inspection after the cleaning still runs, so that the inventory shows the new RAID.
func (c *work) findPorts(ctx context.Context) error {
	if len(c.spec.Ports) > 0 || !c.Node.HasAgent() {
		return nil
	}
	if ports, err := c.Client.PortsOf(ctx, c.Node.UUID); len(ports) > 0 || err != nil {
		return err
	}
	if err := c.Reach(ctx, provision.Inspect); err != nil {
		return err
	}
	return c.Reread(ctx)
}
