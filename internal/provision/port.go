package provision

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// CreatePort gives a node a port, or takes over the one with the same MAC
// address that an earlier run or inspection left on it.
func (p *Provisioner) CreatePort(ctx context.Context, nodeUUID string, spec RecordSpec) (port *ironic.Port, err error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	body := spec.body()
	body["node_uuid"] = nodeUUID
	err = p.changeWiring(ctx, nodeUUID, func(n *nodeRun) error {
		if port, err = p.createOrFindPort(ctx, body); err != nil {
			return err
		}
		if !p.locks.take(port.UUID) {
			return fmt.Errorf("another ironic_port in this configuration also has the MAC address %s", port.Address)
		}
		return n.patchPort(ctx, port, spec, RecordSpec{})
	})
	return port, err
}

// UpdatePort applies the spec, and takes back what only the earlier one set.
func (p *Provisioner) UpdatePort(ctx context.Context, uuid string, spec, earlier RecordSpec) error {
	port, err := p.Client.Ports().Get(ctx, uuid)
	if err != nil {
		return err
	}
	err = p.changeWiring(ctx, port.NodeUUID, func(n *nodeRun) error { return n.patchPort(ctx, port, spec, earlier) })
	if ironic.KindOf(err) == ironic.Duplicate {
		if other, lookupErr := p.Client.PortByMAC(ctx, spec.Fields.Text("address")); lookupErr == nil {
			if owner, lookupErr := p.Client.Nodes().Get(ctx, other.NodeUUID); lookupErr == nil {
				return &macTakenError{mac: other.Address, owner: owner}
			}
		}
	}
	return err
}

func (n *nodeRun) patchPort(ctx context.Context, port *ironic.Port, spec, earlier RecordSpec) error {
	return n.betweenSteps(ctx, func() error {
		_, err := n.Client.Ports().Update(ctx, port, func(port *ironic.Port) (ironic.Patch, error) {
			return spec.patch(port.Fields, earlier)
		})
		return err
	})
}

// DeletePort removes a port. One that is already gone is no error.
func (p *Provisioner) DeletePort(ctx context.Context, nodeUUID, uuid string) error {
	return p.deleteWiring(ctx, nodeUUID, uuid, func(n *nodeRun) error {
		return n.betweenSteps(ctx, func() error { return p.Client.Ports().Delete(ctx, uuid) })
	})
}
