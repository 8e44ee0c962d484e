package node

import (
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/port"
)

// ensurePorts makes or corrects the spec's ports, and leaves others alone.
func (c *work) ensurePorts(ctx context.Context) error {
	if len(c.spec.Ports) == 0 {
		return nil
	}
	existing, err := c.Client.PortsOf(ctx, c.Node.UUID)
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

func (c *work) createPort(ctx context.Context, wanted PortSpec) error {
	body := ironic.Document{"address": wanted.MAC, "node_uuid": c.Node.UUID}
	if wanted.PXEEnabled != nil {
		body["pxe_enabled"] = *wanted.PXEEnabled
	}
	made, err := port.CreateOrFind(ctx, c.Run, body)
	if err != nil {
		return err
	}
	return c.correctPort(ctx, made, wanted)
}

func (c *work) correctPort(ctx context.Context, port *ironic.Port, wanted PortSpec) error {
	if wanted.PXEEnabled == nil {
		return nil
	}
	return c.RetryInMaintenance(ctx, func() error {
		_, err := c.Client.Ports().Update(ctx, port, func(port *ironic.Port) (patch ironic.Patch, _ error) {
			patch.Field(port.Fields, "pxe_enabled", *wanted.PXEEnabled)
			return patch, nil
		})
		return err
	})
}

// dropPorts deletes the owned ports that the spec no longer has.
func (c *work) dropPorts(ctx context.Context, owned []string) error {
	for _, mac := range owned {
		if slices.Contains(c.spec.macs(), mac) {
			continue
		}
		port, err := c.Client.PortByMAC(ctx, mac)
		if err == nil && port.NodeUUID == c.Node.UUID {
			err = c.RetryInMaintenance(ctx, func() error { return c.Client.Ports().Delete(ctx, port.UUID) })
		}
		if err != nil && ironic.KindOf(err) != ironic.NotFound {
			return err
		}
	}
	return nil
}
