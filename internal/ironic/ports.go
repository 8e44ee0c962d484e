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
}

// Ports gives the calls on ports.
func (c *Client) Ports() Collection[Port] { return Collection[Port]{client: c, name: "ports"} }

// PortsOf lists a node's ports.
func (c *Client) PortsOf(ctx context.Context, nodeUUID string) ([]*Port, error) {
	return c.Ports().List(ctx, url.Values{"node": {nodeUUID}})
}

// PortByMAC finds the one port that may have an address.
func (c *Client) PortByMAC(ctx context.Context, mac string) (*Port, error) {
	ports, err := c.Ports().List(ctx, url.Values{"address": {mac}})
	if err != nil {
		return nil, err
	}
	if len(ports) == 0 {
		return nil, &Error{Kind: NotFound, Message: "no port has the MAC address " + mac}
	}
	return ports[0], nil
}
