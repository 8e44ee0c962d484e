package ironic

import (
	"context"
	"net/url"
)

// PortGroup bonds ports of a node.
type PortGroup struct {
	Record
	Name            string `json:"name"`
	Address         string `json:"address"`
	NodeUUID        string `json:"node_uuid"`
	Mode            string `json:"mode"`
	StandalonePorts bool   `json:"standalone_ports_supported"`
}

// PortGroups returns the API calls for port groups.
func (c *Client) PortGroups() Collection[PortGroup] {
	return Collection[PortGroup]{client: c, name: "portgroups"}
}

// PortGroupsOf lists a node's port groups.
func (c *Client) PortGroupsOf(ctx context.Context, nodeUUID string) ([]*PortGroup, error) {
	return c.PortGroups().List(ctx, url.Values{"node": {nodeUUID}})
}
