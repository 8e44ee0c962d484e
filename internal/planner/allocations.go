package planner

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
)

// CreateAllocation plans a new allocation. It returns the UUID of the running host whose allocation the
// create takes over, or "". replacedNode is the node of the allocation that it replaces, if any.
func (p *Planner) CreateAllocation(ctx context.Context, spec *allocation.Spec, replacedNode string) (uuid string, notices plan.Notices) {
	p.ledger.with(func(l *ledger) {
		l.allocates, l.reallocated[replacedNode] = true, true
		if spec != nil && spec.Name == "" && replacedNode == "" {
			l.newAllocations[spec.Request()] = true
			notices = l.renamedAllocation(spec.Request())
		}
	})
	return p.takenOverAllocation(ctx, spec, replacedNode), notices
}

// DestroyAllocation plans an allocation that has left the configuration.
func (p *Planner) DestroyAllocation(ctx context.Context, spec allocation.Spec, nodeUUID string) (notices plan.Notices) {
	if spec.Name != "" || nodeUUID == "" {
		return nil
	}
	if site, _ := p.site(ctx, nodeUUID); site.State != "" && site.State.Deployed() { // The destroy itself reports any failure.
		p.ledger.with(func(l *ledger) {
			l.endedAllocations[spec.Request()] = site.Label
			notices = l.renamedAllocation(spec.Request())
		})
	}
	return notices
}

// renamedAllocation finds a nameless allocation that is destroyed, beside a new one that asks for the same.
func (l *ledger) renamedAllocation(request string) plan.Notices {
	if host := l.endedAllocations[request]; host != "" && l.newAllocations[request] {
		return plan.RefuseRename("ironic_allocation", host, "no name and the same settings")
	}
	return nil
}

func (p *Planner) takenOverAllocation(ctx context.Context, spec *allocation.Spec, replacedNode string) string {
	if spec == nil || spec.Name == "" || replacedNode != "" || !p.Reaches(ctx) {
		return ""
	}
	// The create itself reports any failure.
	allocation, err := p.Client.ForRefresh().Allocations().Get(ctx, spec.Name)
	if err != nil || allocation.NodeUUID == "" || !spec.Resumes(allocation) {
		return ""
	}
	if site, _ := p.site(ctx, allocation.NodeUUID); site.State == "" || !site.State.Deployed() {
		return ""
	}
	return allocation.NodeUUID
}

// KeepsLostAllocation reports whether an allocation that Ironic does not know
// stays in state, because its host is being adopted again. createdAt is when Ironic made it, if that is known.
func (p *Planner) KeepsLostAllocation(ctx context.Context, nodeUUID, createdAt string) (bool, error) {
	gone := false
	p.ledger.with(func(l *ledger) { gone = l.gone[nodeUUID] })
	if nodeUUID == "" || gone || p.Policy.OnLostHost == plan.LostRedeploy {
		return false, nil
	}
	node, err := p.Client.ForRefresh().RefreshNode(ctx, nodeUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return p.Policy.OnLostHost == plan.LostAdopt, nil
	}
	if err != nil {
		return false, err
	}
	progress, err := plan.ProgressOf(node, "")
	// An undeploy deletes the allocation too, but leaves a newer record of the node than a restored database has.
	lost := progress.Recovery != "" || plan.IsOlder(node, createdAt)
	return node.InstanceUUID == "" && (node.State == ironic.Active || (lost && p.Policy.OnLostHost == plan.LostAdopt)), err
}
