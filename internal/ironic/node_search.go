package ironic

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
)

// NodeFilter chooses nodes. Its zero fields match all.
type NodeFilter struct {
	State, ResourceClass, Driver, Owner, ConductorGroup string

	Maintenance *bool
	Traits      []string // A node must have them all.
}

// FindNodes lists the nodes that match, sorted by name and then by UUID.
func (c *Client) FindNodes(ctx context.Context, filter NodeFilter) ([]*Node, error) {
	query := url.Values{
		"provision_state": {filter.State}, "resource_class": {filter.ResourceClass}, "driver": {filter.Driver},
		"owner": {filter.Owner}, "conductor_group": {filter.ConductorGroup},
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	if filter.Maintenance != nil {
		query.Set("maintenance", strconv.FormatBool(*filter.Maintenance))
	}
	nodes, err := c.Nodes().List(ctx, query)
	nodes = slices.DeleteFunc(nodes, (*Node).IsChild)
	// Ironic cannot filter by traits.
	for _, trait := range filter.Traits {
		nodes = slices.DeleteFunc(nodes, func(node *Node) bool { return !slices.Contains(node.Traits, trait) })
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.UUID, b.UUID)) })
	return nodes, err
}
