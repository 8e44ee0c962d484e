package planner

import (
	"context"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// fleet is every machine that Ironic knows. It is listed at most once, and only
// by a plan that creates a node, changes a node's BMC or MACs, or misses a host.
type fleet struct {
	mu     sync.Mutex
	listed bool
	err    error
	nodes  []plan.KnownNode
	// oldest is when the first of them was enrolled.
	oldest time.Time
}

// knownNodes returns nothing if Ironic cannot be asked.
func (p *Planner) knownNodes(ctx context.Context) []plan.KnownNode {
	if !p.Reaches(ctx) {
		return nil
	}
	_ = p.fleet.list(ctx, p.Client.ForRefresh()) // A policy may forbid lists, and that must not stop a plan.
	return p.fleet.nodes
}

// hasNodeFrom reports whether Ironic has a node that it already had at a time, or any node if that is not known.
func (p *Planner) hasNodeFrom(ctx context.Context, stamp string) (bool, error) {
	if err := p.fleet.list(ctx, p.Client.ForRefresh()); err != nil {
		return false, err
	}
	then, unknown := time.Parse(time.RFC3339, stamp)
	return len(p.fleet.nodes) > 0 && (unknown != nil || !p.fleet.oldest.After(then)), nil
}

func (f *fleet) list(ctx context.Context, client *ironic.Client) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.listed {
		f.listed, f.err = true, f.read(ctx, client)
	}
	return f.err
}

func (f *fleet) read(ctx context.Context, client *ironic.Client) error {
	nodes, err := client.Nodes().List(ctx, url.Values{"fields": {"uuid,name,driver_info,provision_state,created_at"}})
	if err != nil {
		return err
	}
	ports, err := client.Ports().List(ctx, url.Values{"fields": {"uuid,address,node_uuid"}})
	if err != nil {
		return err
	}
	macs := map[string][]string{}
	for _, port := range ports {
		macs[port.NodeUUID] = append(macs[port.NodeUUID], port.Address)
	}
	for _, node := range nodes {
		f.add(node, macs[node.UUID])
		delete(macs, node.UUID)
	}
	// Some Ironics leave nodes out of lists, but not their ports.
	for uuid, addresses := range macs {
		node, err := client.Nodes().Get(ctx, uuid)
		if err == nil {
			f.add(node, addresses)
		} else if ironic.KindOf(err) != ironic.NotFound {
			return err
		}
	}
	return nil
}

func (f *fleet) add(node *ironic.Node, macs []string) {
	slices.Sort(macs)
	f.nodes = append(f.nodes, plan.KnownNode{
		UUID: node.UUID, Label: node.Label(), Deployed: node.State.Deployed(),
		Machine: hardware.Machine{BMC: hardware.LocateBMC(node.DriverInfo().Text), MACs: macs},
	})
	if enrolled, err := time.Parse(time.RFC3339, node.CreatedAt); err == nil && (f.oldest.IsZero() || enrolled.Before(f.oldest)) {
		f.oldest = enrolled
	}
}
