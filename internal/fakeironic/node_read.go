package fakeironic

import (
	"strings"
)

var nodeFilters = map[string]filter[node]{
	"instance_uuid":   equalTo(1, func(n *node) text { return n.InstanceUUID }),
	"driver":          equalTo(16, func(n *node) text { return n.Driver }),
	"resource_class":  equalTo(21, func(n *node) text { return n.ResourceClass }),
	"fault":           equalTo(42, func(n *node) text { return n.Fault }),
	"conductor_group": equalTo(46, func(n *node) string { return n.ConductorGroup }),
	"conductor":       equalTo(49, func(n *node) text { return n.Conductor }),
	"owner":           equalTo(50, func(n *node) text { return n.Owner }),
	"lessee":          equalTo(65, func(n *node) text { return n.Lessee }),
	"shard":           equalTo(82, func(n *node) text { return n.Shard }),
	"include_children": {since: 83, build: func(string) (func(*node) bool, error) {
		return func(*node) bool { return true }, nil
	}},
	"associated":  flagIs(1, func(n *node) bool { return n.InstanceUUID != "" }),
	"maintenance": flagIs(1, func(n *node) bool { return n.Maintenance }),
	"retired":     flagIs(61, func(n *node) bool { return n.Retired }),
	"provision_state": {since: 9, build: func(value string) (func(*node) bool, error) {
		if _, known := states[state(value)]; !known {
			return nil, badRequest("Provision state %q is not valid", value)
		}
		return func(n *node) bool { return n.ProvisionState == state(value) }, nil
	}},
	"description_contains": {since: 51, build: func(value string) (func(*node) bool, error) {
		return func(n *node) bool { return strings.Contains(string(n.Description), value) }, nil
	}},
}

func (s *Server) listNodes(r *request) (any, error) {
	return listing[node]{
		schema: nodeSchema, records: s.nodes, filters: nodeFilters, view: viewNode,
		hidden: func(n *node) bool {
			return s.hidden[string(n.UUID)] || s.hidden[string(n.Name)] || (n.ParentNode != "" && !queryFlag(r, "include_children"))
		},
	}.page(r, s.options.PageLimit)
}

func (s *Server) getNode(r *request, n *node) (any, error) {
	names, err := nodeSchema.selection(r, nodeSchema.names)
	if err != nil {
		return nil, err
	}
	return viewNode(r, n, names), nil
}

func getStates(r *request, n *node) (any, error) {
	view := viewNode(r, n, []string{
		"provision_state", "target_provision_state", "provision_updated_at", "power_state", "target_power_state",
		"last_error", "console_enabled", "raid_config", "target_raid_config", "boot_mode", "secure_boot",
	})
	delete(view, "links")
	return view, nil
}
