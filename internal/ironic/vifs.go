package ironic

import (
	"context"
	"net/http"
	"slices"
)

// VIFsOf returns the IDs of the Neutron ports that are attached to a node.
func (c *Client) VIFsOf(ctx context.Context, nodeUUID string) (ids []string, err error) {
	vifs, err := listOf[struct{ ID string }](ctx, c, nodeUUID, "vifs", request{})
	for _, vif := range vifs {
		ids = append(ids, vif.ID)
	}
	return ids, err
}

// AttachVIF attaches a Neutron port, unless the node has it by then.
func (c *Client) AttachVIF(ctx context.Context, nodeUUID, id string) error {
	return c.changeVIF(ctx, nodeUUID, id, request{method: http.MethodPost, path: []string{"nodes", nodeUUID, "vifs"}, body: Document{"id": id}})
}

// DetachVIF detaches a Neutron port, unless the node lacks it by then.
func (c *Client) DetachVIF(ctx context.Context, nodeUUID, id string) error {
	return c.changeVIF(ctx, nodeUUID, id, request{method: http.MethodDelete, path: []string{"nodes", nodeUUID, "vifs", id}})
}

// changeVIF attaches or detaches a port, and checks the node's ports if Ironic refuses. When a reply is lost,
// Ironic refuses the retry although the work is done.
func (c *Client) changeVIF(ctx context.Context, nodeUUID, id string, req request) error {
	refusal := c.call(ctx, req, nil)
	if refusal != nil {
		if ids, err := c.VIFsOf(ctx, nodeUUID); err == nil && slices.Contains(ids, id) == (req.method == http.MethodPost) {
			return nil
		}
	}
	return refusal
}
