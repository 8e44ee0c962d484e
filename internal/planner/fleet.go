package planner

import (
	"context"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// fleet is every machine that Ironic knows. It is listed at most once, and only
// by a plan that creates a node, changes a node's BMC or MACs, or misses a host.
type fleet struct {
	nodes []plan.KnownNode
	// oldestCandidates are the UUIDs of the nodes among which the oldest must be.
	oldestCandidates []string
}

// knownNodes returns nothing if Ironic cannot be asked.
func (p *Planner) knownNodes(ctx context.Context) []plan.KnownNode {
	if !p.Reaches(ctx) {
		return nil
	}
	_ = p.listFleet(ctx) // A policy may forbid lists, and that must not stop a plan.
	return p.fleet.nodes
}

// hasNodeFrom reports whether any of Ironic's nodes was enrolled at or before a time, which shows that its database was
// not lost since. It is false if the time is not known.
func (p *Planner) hasNodeFrom(ctx context.Context, stamp string) (bool, error) {
	if err := p.listFleet(ctx); err != nil {
		return false, err
	}
	then, unknown := time.Parse(time.RFC3339, stamp)
	for _, uuid := range p.fleet.oldestCandidates {
		// A list with chosen fields cannot hold created_at.
		node, err := p.Client.ForRefresh().Nodes().Get(ctx, uuid)
		if err != nil {
			return false, err
		}
		if enrolled, err := time.Parse(time.RFC3339, node.CreatedAt); err == nil && unknown == nil && !enrolled.After(then) {
			return true, nil
		}
	}
	return false, nil
}

func (p *Planner) listFleet(ctx context.Context) error {
	return p.once("fleet", func() error { return p.fleet.read(ctx, p.Client.ForRefresh()) })
}

func (f *fleet) read(ctx context.Context, client *ironic.Client) error {
	nodes, macs, unlisted, err := client.AllNodes(ctx, "uuid,name,driver,driver_info,provision_state")
	if f.oldestCandidates = unlisted; len(nodes) > 0 {
		f.oldestCandidates = append(f.oldestCandidates, nodes[0].UUID) // Ironic lists nodes in the order of their enrolment.
	}
	for _, node := range nodes {
		f.nodes = append(f.nodes, plan.KnownNode{
			UUID: node.UUID, Label: node.Label(), Deployed: node.State.Deployed(), Simulated: node.Driver == hardware.SimulatedDriver,
			Machine: hardware.Machine{BMC: hardware.LocateBMC(node.DriverInfo().Text), MACs: slices.Sorted(slices.Values(macs[node.UUID]))},
		})
	}
	return err
}
