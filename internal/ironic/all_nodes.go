package ironic

import (
	"context"
	"maps"
	"net/url"
	"slices"
)

// AllNodes lists some fields of every node, and each node's MACs by UUID. Some Ironics leave
// nodes out of lists, but not their ports. Those nodes are read in full, and are also in unlisted.
func (c *Client) AllNodes(ctx context.Context, fields string) (nodes []*Node, macs map[string][]string, unlisted []string, err error) {
	if nodes, err = c.Nodes().List(ctx, url.Values{"fields": {fields}}); err != nil {
		return nil, nil, nil, err
	}
	ports, err := c.Ports().List(ctx, url.Values{"fields": {"uuid,address,node_uuid"}})
	if err != nil {
		return nil, nil, nil, err
	}
	macs = map[string][]string{}
	for _, port := range ports {
		macs[port.NodeUUID] = append(macs[port.NodeUUID], port.Address)
	}
	listed := len(nodes)
	if nodes, err = c.WithUnlisted(ctx, nodes, slices.Sorted(maps.Keys(macs))); err != nil {
		return nil, nil, nil, err
	}
	for _, node := range nodes[listed:] {
		unlisted = append(unlisted, node.UUID)
	}
	return nodes, macs, unlisted, nil
}

// WithUnlisted adds to a list the nodes that it lacks, and that do exist.
func (c *Client) WithUnlisted(ctx context.Context, nodes []*Node, uuids []string) ([]*Node, error) {
	listed := make(map[string]bool, len(nodes))
	for _, node := range nodes {
		listed[node.UUID] = true
	}
	for _, uuid := range uuids {
		if listed[uuid] {
			continue
		}
		node, err := c.Nodes().Get(ctx, uuid)
		if err == nil {
			nodes = append(nodes, node)
		} else if KindOf(err) != NotFound {
			return nil, err
		}
	}
	return nodes, nil
}
