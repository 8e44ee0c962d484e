package ironic

import (
	"context"
	"net/url"
)

// Port is a network interface of a node.
type Port struct {
	Record
	Address    string `json:"address"`
	NodeUUID   string `json:"node_uuid"`
	PXEEnabled bool   `json:"pxe_enabled"`

	PortGroupUUID   string `json:"portgroup_uuid"`
	PhysicalNetwork string `json:"physical_network"`
	IsSmartNIC      bool   `json:"is_smartnic"`
}

// Ports returns the API calls for ports.
func (c *Client) Ports() Collection[Port] { return Collection[Port]{client: c, name: "ports"} }

// PortsOf lists a node's ports.
func (c *Client) PortsOf(ctx context.Context, nodeUUID string) ([]*Port, error) {
	return c.Ports().List(ctx, url.Values{"node": {nodeUUID}})
}

// RefreshPort is RefreshNode for a port that was last seen on a node.
func (c *Client) RefreshPort(ctx context.Context, uuid, nodeUUID string) (*Port, error) {
	listed, err := c.portLists.lookup(ctx, c.Ports(), func(port *Port) string { return port.NodeUUID }, nodeUUID)
	if err != nil {
		return nil, err
	}
	for _, port := range listed {
		if port.UUID == uuid {
			return port, nil
		}
	}
	return c.Ports().Get(ctx, uuid)
}

// PortByMAC finds the one port that may have an address.
func (c *Client) PortByMAC(ctx context.Context, mac string) (*Port, error) {
	ports, err := c.Ports().List(ctx, url.Values{"address": {mac}})
	if err != nil {
		return nil, err
	}
	switch {
	case len(ports) == 0:
		return nil, &Error{Kind: NotFound, Message: "no port has the MAC address " + mac}
	case ports[0].Address != mac:
		return nil, checkIdentity(&ports[0].Record, mac)
	default:
		return ports[0], nil
	}
}
