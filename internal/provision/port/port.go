// Package port makes, changes and deletes a node's ports and port groups.
package port

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Create gives a node a port, or takes over the one with the same MAC
// address that an earlier run or inspection left on it.
func Create(ctx context.Context, run *provision.Run, nodeUUID string, spec provision.RecordSpec) (port *ironic.Port, err error) {
	if err := run.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	body := spec.Body()
	body["node_uuid"] = nodeUUID
	err = changeWiring(ctx, run, nodeUUID, func(h *provision.Host) error {
		if port, err = CreateOrFind(ctx, run, body); err != nil {
			return err
		}
		if !run.Locks.Take(port.UUID) {
			return fmt.Errorf("another ironic_port in this configuration also has the MAC address %s", port.Address)
		}
		return patchPort(ctx, h, port, spec, provision.RecordSpec{})
	})
	return port, err
}

// Update applies the spec, and takes back what only the earlier one set.
func Update(ctx context.Context, run *provision.Run, uuid string, spec, earlier provision.RecordSpec) error {
	port, err := run.Client.Ports().Get(ctx, uuid)
	if err != nil {
		return err
	}
	err = changeWiring(ctx, run, port.NodeUUID, func(h *provision.Host) error { return patchPort(ctx, h, port, spec, earlier) })
	if ironic.KindOf(err) == ironic.Duplicate {
		if other, lookupErr := run.Client.PortByMAC(ctx, spec.Fields.Text("address")); lookupErr == nil {
			if owner, lookupErr := run.Client.Nodes().Get(ctx, other.NodeUUID); lookupErr == nil {
				return &MACTakenError{MAC: other.Address, Owner: owner}
			}
		}
	}
	return err
}

func patchPort(ctx context.Context, h *provision.Host, port *ironic.Port, spec, earlier provision.RecordSpec) error {
	return betweenSteps(ctx, h, func() error {
		_, err := h.Client.Ports().Update(ctx, port, func(port *ironic.Port) (ironic.Patch, error) {
			return spec.Patch(port.Fields, earlier)
		})
		return err
	})
}

// Delete removes a port. One that is already gone is no error.
func Delete(ctx context.Context, run *provision.Run, nodeUUID, uuid string) error {
	return deleteWiring(ctx, run, nodeUUID, uuid, func(h *provision.Host) error {
		return betweenSteps(ctx, h, func() error { return run.Client.Ports().Delete(ctx, uuid) })
	})
}

// MACTakenError means that another node has a port with the address.
type MACTakenError struct {
	MAC   string
	Owner *ironic.Node
}

// Error says that another node has the address.
func (e *MACTakenError) Error() string {
	return fmt.Sprintf("the MAC address %s already belongs to node %s (%s). Correct the address, or remove it from that node", e.MAC, e.Owner.Label(), e.Owner.UUID)
}

// CreateOrFind accepts a port that the same node already has, from an
// earlier run or from inspection.
func CreateOrFind(ctx context.Context, run *provision.Run, body ironic.Document) (*ironic.Port, error) {
	body["uuid"] = uuid.NewString()
	port, err := run.Client.Ports().Create(ctx, body)
	if ironic.KindOf(err) != ironic.Duplicate {
		return port, err
	}
	port, err = run.Client.PortByMAC(ctx, body.Text("address"))
	if err != nil || port.NodeUUID == body.Text("node_uuid") {
		return port, err
	}
	owner, err := run.Client.Nodes().Get(ctx, port.NodeUUID)
	if err != nil {
		return nil, err
	}
	return nil, &MACTakenError{MAC: port.Address, Owner: owner}
}
