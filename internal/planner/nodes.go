package planner

import (
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/node"
)

// NodeMemo is a node's Memo.
type NodeMemo = Memo[plan.NodeNotes]

// NodeCreation is the plan of a new node.
type NodeCreation struct {
	plan.NodeDecision
	// UUID is set if the create takes over the node of a running host.
	UUID string
	Memo NodeMemo
}

// CreateNode plans a new node. spec is nil while part of the configuration is unknown.
func (p *Planner) CreateNode(ctx context.Context, want plan.NodeSettings, spec *node.Spec, memo NodeMemo) (creation NodeCreation) {
	var (
		old      *plan.Enrolled
		promised bool
		promise  = "node " + want.Name + " " + want.Machine.String()
	)
	p.ledger.with(func(l *ledger) {
		promised = l.promises[promise]
		entry := l.nodes[memo.Prior]
		if entry == nil {
			l.newNodes = append(l.newNodes, want)
			entry, creation.Notices = l.taintedNode(want)
		}
		if entry != nil {
			have := entry.have
			old, entry.want = &have, &want
			if have.OnDestroy != plan.NodeForget {
				entry.change = replaced
			}
		}
	})
	creation.Memo.Creates = true
	if creation.Notices.HasError() {
		return creation
	}

	fleet := p.knownNodes(ctx)
	if old == nil || old.OnDestroy == plan.NodeForget {
		creation.UUID = p.runningNode(ctx, want, spec, fleet)
	}
	own := creation.UUID
	if old == nil || creation.UUID != "" {
		creation.NodeDecision = p.Policy.CreateNode(want, creation.UUID != "")
	} else {
		own, creation.NodeDecision = old.UUID, p.Policy.ReplaceNode(*old, want)
		creation.Memo.Removes = map[string]plan.NodeNotes{old.UUID: old.NodeNotes}
	}
	creation.Notices = append(creation.Notices, p.checkNewNode(ctx, want, own)...)

	switch {
	case promised:
		creation.Action = plan.Reimage
	case spec == nil && (creation.Action == plan.Reimage || (old == nil && slices.ContainsFunc(fleet, mayBeNodeOf(want)))):
		creation.Action = plan.Undecided
	case creation.Action == plan.Reimage:
		creation.Memo.Promises = []string{promise}
	}
	if creation.UUID == "" {
		p.ledger.with(func(l *ledger) {
			l.emptyNodes, l.cleansEmptyNodes = append(l.emptyNodes, want.Label), l.cleansEmptyNodes || want.AutomatedClean == nil || *want.AutomatedClean
		})
	}
	return creation
}

// taintedNode finds the node in state that a create replaces, or clashes with.
func (l *ledger) taintedNode(want plan.NodeSettings) (tainted *nodeEntry, notices plan.Notices) {
	for uuid, entry := range l.nodes {
		if plan.SameMachine(entry.have, want) == "" {
			continue
		}
		if notices = l.conflicts(uuid); notices != nil {
			return nil, notices
		}
		if entry.change == unplanned {
			tainted = entry
		}
	}
	return tainted, nil
}

// mayBeNodeOf matches the running node that a create would look at first.
func mayBeNodeOf(want plan.NodeSettings) func(plan.KnownNode) bool {
	return func(known plan.KnownNode) bool {
		return known.Deployed && (known.Label == want.Name || (known.Label == known.UUID && want.Name == "" && want.Machine.Shared(known.Machine) != ""))
	}
}

// runningNode returns the UUID of the running host that a create would take over, or "".
func (p *Planner) runningNode(ctx context.Context, want plan.NodeSettings, spec *node.Spec, fleet []plan.KnownNode) string {
	at := slices.IndexFunc(fleet, mayBeNodeOf(want))
	if at < 0 || spec == nil {
		return ""
	}
	// The create itself reports any failure.
	if node, _ := p.lookUp(ctx, fleet[at].UUID); node != nil && node.State.Deployed() {
		if resumes, _ := spec.Resumes(node); resumes {
			return node.UUID
		}
	}
	return ""
}

// CheckEnrolment waits for Ironic, and makes the check that a plan without it had to leave out.
func (p *Planner) CheckEnrolment(ctx context.Context, want plan.NodeSettings, uuid string) (plan.Notices, error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	return p.checkNewNode(ctx, want, uuid), nil
}

// checkNewNode looks again at a node that stands in the way, which this apply may have deleted since the list.
func (p *Planner) checkNewNode(ctx context.Context, want plan.NodeSettings, own string) plan.Notices {
	for _, known := range p.knownNodes(ctx) {
		if notices := plan.CheckNewNode(want, own, known); notices != nil {
			if _, err := p.lookUp(ctx, known.UUID); ironic.KindOf(err) != ironic.NotFound {
				return notices
			}
		}
	}
	return nil
}

// UpdateNode plans a node that is both in state and in the configuration.
func (p *Planner) UpdateNode(ctx context.Context, have plan.Enrolled, want plan.NodeSettings) plan.NodeDecision {
	decision := p.Policy.UpdateNode(have, want)
	if !want.Machine.Without(have.Machine).IsUnknown() {
		decision.Notices = append(decision.Notices, plan.CheckNewMachine(have, want, p.knownNodes(ctx))...)
	}
	p.ledger.with(func(l *ledger) {
		entry := l.node(have)
		entry.change, entry.want, entry.cleaned = kept, &want, decision.Action != plan.None
		if entry.serviced = decision.Work.Service; entry.serviced {
			decision.Notices = append(decision.Notices, l.together.Serviced(want.Label, decision.Progress)...)
		}
	})
	return decision
}

// DestroyNode plans a node that has left the configuration.
func (p *Planner) DestroyNode(have plan.Enrolled) (notices plan.Notices) {
	p.ledger.with(func(l *ledger) {
		l.node(have).change = destroyed
		notices = l.conflicts(have.UUID)
	})
	if notices != nil {
		return notices
	}
	return p.Policy.DestroyNode(have)
}

// NodeRemoval returns what a node's destroy was planned to do.
func (p *Planner) NodeRemoval(have plan.Enrolled, memo NodeMemo) node.Removal {
	if memo.Creates {
		have.NodeNotes = memo.Removes[have.UUID]
	}
	removal := node.Removal{
		UUID: have.UUID, Claim: have.Claim, Unregister: have.OnDestroy == plan.NodeUnregister,
		Permit: p.Policy.PermitRemoval(plan.Target{Node: have.UUID, BMC: have.BMC}, have.UndeploysOnDestroy()),
	}
	if have.UndeploysOnDestroy() {
		removal.UnfinishedDeployment = have.UnfinishedDeployment
	}
	return removal
}

// Operate plans an action. id is empty while it is not known.
func (p *Planner) Operate(ctx context.Context, id string, operation plan.Operation) plan.Notices {
	var site plan.Site
	if id != "" {
		site, _ = p.site(ctx, id) // The action itself reports a node that is missing, which this apply may yet create.
	}
	return p.Policy.Operate(site.Label, operation)
}
