package provision

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// macTakenError means that another node has a port with the address.
type macTakenError struct {
	mac   string
	owner *ironic.Node
}

func (e *macTakenError) Error() string {
	return fmt.Sprintf("the MAC address %s already belongs to node %s (%s). Correct the address, or remove it from that node", e.mac, e.owner.Label(), e.owner.UUID)
}

// ensurePorts makes or corrects the spec's ports, and leaves others alone.
func (c *nodeChange) ensurePorts(ctx context.Context) error {
	if len(c.spec.Ports) == 0 {
		return nil
	}
	existing, err := c.Client.PortsOf(ctx, c.node.UUID)
	if err != nil {
		return err
	}
	for _, wanted := range c.spec.Ports {
		at := slices.IndexFunc(existing, func(port *ironic.Port) bool { return port.Address == wanted.MAC })
		if at < 0 {
			err = c.createPort(ctx, wanted)
		} else {
			err = c.correctPort(ctx, existing[at], wanted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *nodeChange) createPort(ctx context.Context, wanted PortSpec) error {
	body := ironic.Document{"address": wanted.MAC, "node_uuid": c.node.UUID}
	if wanted.PXEEnabled != nil {
		body["pxe_enabled"] = *wanted.PXEEnabled
	}
	port, err := c.createOrFindPort(ctx, body)
	if err != nil {
		return err
	}
	return c.correctPort(ctx, port, wanted)
}

// createOrFindPort accepts a port that the same node already has, from an
// earlier run or from inspection.
func (p *Provisioner) createOrFindPort(ctx context.Context, body ironic.Document) (*ironic.Port, error) {
	body["uuid"] = uuid.NewString()
	port, err := p.Client.Ports().Create(ctx, body)
	if ironic.KindOf(err) != ironic.Duplicate {
		return port, err
	}
	port, err = p.Client.PortByMAC(ctx, body.Text("address"))
	if err != nil || port.NodeUUID == body.Text("node_uuid") {
		return port, err
	}
	owner, err := p.Client.Nodes().Get(ctx, port.NodeUUID)
	if err != nil {
		return nil, err
	}
	return nil, &macTakenError{mac: port.Address, owner: owner}
}

func (c *nodeChange) correctPort(ctx context.Context, port *ironic.Port, wanted PortSpec) error {
	if wanted.PXEEnabled == nil {
		return nil
	}
	return c.retryInMaintenance(ctx, func() error {
		_, err := c.Client.Ports().Update(ctx, port, func(port *ironic.Port) (patch ironic.Patch, _ error) {
			patch.Field(port.Fields, "pxe_enabled", *wanted.PXEEnabled)
			return patch, nil
		})
		return err
	})
}

// dropPorts deletes the owned ports that the spec no longer has.
func (c *nodeChange) dropPorts(ctx context.Context, owned []string) error {
	for _, mac := range owned {
		if slices.Contains(c.spec.macs(), mac) {
			continue
		}
		port, err := c.Client.PortByMAC(ctx, mac)
		if err == nil && port.NodeUUID == c.node.UUID {
			err = c.retryInMaintenance(ctx, func() error { return c.Client.Ports().Delete(ctx, port.UUID) })
		}
		if err != nil && ironic.KindOf(err) != ironic.NotFound {
			return err
		}
	}
	return nil
}
