package port

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// CreateGroup gives a node a port group, or takes over the one with the
// same name or address that an earlier run left on it.
func CreateGroup(ctx context.Context, run *provision.Run, nodeUUID string, spec provision.RecordSpec) (group *ironic.PortGroup, err error) {
	if err := run.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	err = changeWiring(ctx, run, nodeUUID, func(h *provision.Host) error {
		if group, err = createOrFindPortGroup(ctx, run, nodeUUID, spec); err != nil {
			return err
		}
		if !run.Locks.Take(group.UUID) {
			return fmt.Errorf("another ironic_port_group in this configuration has the same name or address as %s", cmp.Or(group.Name, group.Address))
		}
		return patchPortGroup(ctx, h, group, spec, provision.RecordSpec{})
	})
	return group, err
}

func createOrFindPortGroup(ctx context.Context, run *provision.Run, nodeUUID string, spec provision.RecordSpec) (*ironic.PortGroup, error) {
	body := spec.Body()
	body["uuid"], body["node_uuid"] = uuid.NewString(), nodeUUID
	group, refusal := run.Client.PortGroups().Create(ctx, body)
	if ironic.KindOf(refusal) != ironic.Duplicate {
		return group, refusal
	}
	groups, err := run.Client.PortGroupsOf(ctx, nodeUUID)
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

// UpdateGroup applies the spec, and takes back what only the earlier one set.
func UpdateGroup(ctx context.Context, run *provision.Run, id string, spec, earlier provision.RecordSpec) error {
	group, err := run.Client.PortGroups().Get(ctx, id)
	if err != nil {
		return err
	}
	return changeWiring(ctx, run, group.NodeUUID, func(h *provision.Host) error { return patchPortGroup(ctx, h, group, spec, earlier) })
}

func patchPortGroup(ctx context.Context, h *provision.Host, group *ironic.PortGroup, spec, earlier provision.RecordSpec) error {
	return betweenSteps(ctx, h, func() error {
		_, err := h.Client.PortGroups().Update(ctx, group, func(group *ironic.PortGroup) (ironic.Patch, error) {
			return spec.Patch(group.Fields, earlier)
		})
		return err
	})
}

// DeleteGroup removes an empty port group. One that is already gone is no error.
func DeleteGroup(ctx context.Context, run *provision.Run, nodeUUID, id string) error {
	return deleteWiring(ctx, run, nodeUUID, id, func(h *provision.Host) error {
		// Ironic 21 answers 500 for a group with ports, which would be retried.
		ports, err := run.Client.PortsOf(ctx, nodeUUID)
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
				h.Node.Label(), strings.Join(members, ", "))
		}
		return betweenSteps(ctx, h, func() error { return run.Client.PortGroups().Delete(ctx, id) })
	})
}
