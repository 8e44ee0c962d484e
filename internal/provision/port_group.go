package provision

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// CreatePortGroup gives a node a port group, or takes over the one with the
// same name or address that an earlier run left on it.
func (p *Provisioner) CreatePortGroup(ctx context.Context, nodeUUID string, spec RecordSpec) (group *ironic.PortGroup, err error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	err = p.changeWiring(ctx, nodeUUID, func(n *nodeRun) error {
		if group, err = p.createOrFindPortGroup(ctx, nodeUUID, spec); err != nil {
			return err
		}
		if !p.locks.take(group.UUID) {
			return fmt.Errorf("another ironic_port_group in this configuration has the same name or address as %s", cmp.Or(group.Name, group.Address))
		}
		return n.patchPortGroup(ctx, group, spec, RecordSpec{})
	})
	return group, err
}

func (p *Provisioner) createOrFindPortGroup(ctx context.Context, nodeUUID string, spec RecordSpec) (*ironic.PortGroup, error) {
	body := spec.body()
	body["uuid"], body["node_uuid"] = uuid.NewString(), nodeUUID
	group, refusal := p.Client.PortGroups().Create(ctx, body)
	if ironic.KindOf(refusal) != ironic.Duplicate {
		return group, refusal
	}
	groups, err := p.Client.PortGroupsOf(ctx, nodeUUID)
	if err != nil {
		return nil, err
	}
	for _, field := range []string{"name", "address"} {
		if at := slices.IndexFunc(groups, func(group *ironic.PortGroup) bool {
			return body[field] != nil && group.Fields[field] == body[field]
		}); at >= 0 {
			return groups[at], nil
		}
	}
	return nil, fmt.Errorf("%w. That port group is on another node, and names and addresses are unique across Ironic: choose another", refusal)
}

// UpdatePortGroup applies the spec, and takes back what only the earlier one set.
func (p *Provisioner) UpdatePortGroup(ctx context.Context, id string, spec, earlier RecordSpec) error {
	group, err := p.Client.PortGroups().Get(ctx, id)
	if err != nil {
		return err
	}
	return p.changeWiring(ctx, group.NodeUUID, func(n *nodeRun) error { return n.patchPortGroup(ctx, group, spec, earlier) })
}

func (n *nodeRun) patchPortGroup(ctx context.Context, group *ironic.PortGroup, spec, earlier RecordSpec) error {
	return n.betweenSteps(ctx, func() error {
		_, err := n.Client.PortGroups().Update(ctx, group, func(group *ironic.PortGroup) (ironic.Patch, error) {
			return spec.patch(group.Fields, earlier)
		})
		return err
	})
}

// DeletePortGroup removes an empty port group. One that is already gone is no error.
func (p *Provisioner) DeletePortGroup(ctx context.Context, nodeUUID, id string) error {
	return p.deleteWiring(ctx, nodeUUID, id, func(n *nodeRun) error {
		// Ironic 21 answers 500 for a group with ports, which would be retried.
		ports, err := p.Client.PortsOf(ctx, nodeUUID)
		if err != nil {
			return err
		}
		var members []string
		for _, port := range ports {
			if port.PortGroupUUID == id {
				members = append(members, port.Address)
			}
		}
		if len(members) > 0 {
			return fmt.Errorf("the port group still has ports of node %s: %s. Delete them or remove their port_group_uuid, in an apply that keeps the group, then try again",
				n.node.Label(), strings.Join(members, ", "))
		}
		return n.betweenSteps(ctx, func() error { return p.Client.PortGroups().Delete(ctx, id) })
	})
}
