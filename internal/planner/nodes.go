package planner

import (
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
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
			if entry, creation.Notices = l.taintedNode(want); creation.Notices == nil {
				creation.Notices = l.machines.Add(plan.Enrolled{}, want)
			}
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
	creation.Notices = append(creation.Notices, p.checkNewNode(ctx, want, spec, own)...)
	if creation.UUID == "" && !want.Lifecycle.Adopt {
		creation.Notices = append(creation.Notices, p.checkNewHardware(ctx, old, want)...)
	}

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
func (p *Planner) CheckEnrolment(ctx context.Context, want plan.NodeSettings, spec node.Spec, uuid string) (plan.Notices, error) {
	if err := p.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	return p.checkNewNode(ctx, want, &spec, uuid), nil
}

// checkNewNode looks again at a node that stands in the way, which this apply may have deleted since the list.
func (p *Planner) checkNewNode(ctx context.Context, want plan.NodeSettings, spec *node.Spec, own string) plan.Notices {
	for _, known := range p.knownNodes(ctx) {
		if notices := plan.CheckNewNode(want, own, known); notices != nil {
			if other, err := p.lookUp(ctx, known.UUID); ironic.KindOf(err) != ironic.NotFound && !mayResumeUnnamed(want, spec, other) {
				return notices
			}
		}
	}
	return nil
}

// mayResumeUnnamed reports whether a node without a name may be an earlier try at this create. While spec is not known,
// that is left to apply.
func mayResumeUnnamed(want plan.NodeSettings, spec *node.Spec, other *ironic.Node) bool {
	if other == nil || other.Name != "" || want.Name != "" {
		return false
	}
	if spec == nil {
		return true
	}
	resumes, _ := spec.Resumes(other) // A damaged marker is not this create's.
	return resumes
}

// UpdateNode plans a node that is both in state and in the configuration.
func (p *Planner) UpdateNode(ctx context.Context, have plan.Enrolled, want plan.NodeSettings) plan.NodeDecision {
	decision := p.Policy.UpdateNode(have, want)
	if !want.Machine.Without(have.Machine).IsUnknown() {
		decision.Notices = append(decision.Notices, plan.CheckNewMachine(have, want, p.knownNodes(ctx))...)
	}
	decision.Notices = append(decision.Notices, p.checkHardware(ctx, have, want, decision.Progress)...)
	var refreshed bool
	p.ledger.with(func(l *ledger) {
		entry := l.node(have)
		entry.change, entry.want, entry.cleaned, entry.downtime, refreshed = kept, &want, decision.Action != plan.None, "", entry.refreshed
		if twice := l.machines.Add(have, want); !decision.Notices.HasError() {
			decision.Notices = append(decision.Notices, twice...)
		}
		if decision.Defers {
			entry.downtime = decision.Downtime
		} else if decision.TakesHostDown() {
			decision.Notices = append(decision.Notices,
				l.together.Add(plan.OutsideParticipation(have.UUID, want.Label, decision.Progress.Membership, decision.Downtime, want.SkipHooks))...)
		}
	})
	switch {
	case refreshed && (decision.Defers || have.IsUnheldMember()):
		p.Record.Write(planrecord.Entry{Kind: planrecord.Node, Name: have.UUID, Leaves: have.IsUnheldMember()})
	case refreshed:
		p.Record.Remove(planrecord.Node, have.UUID)
	}
	return decision
}

// DestroyNode plans a node that has left the configuration.
func (p *Planner) DestroyNode(have plan.Enrolled) (notices plan.Notices, memo NodeMemo) {
	p.ledger.with(func(l *ledger) {
		l.node(have).change = destroyed
		notices = l.conflicts(have.UUID)
	})
	if notices != nil {
		return notices, memo
	}
	if have.IsUnheldMember() {
		p.Record.Write(planrecord.Entry{Kind: planrecord.Node, Name: have.UUID, Leaves: true})
	}
	return p.Policy.DestroyNode(have), NodeMemo{Plan: p.Record.Plan()}
}

// NodeRemoval returns what a node's destroy was planned to do.
func (p *Planner) NodeRemoval(ctx context.Context, have plan.Enrolled, memo NodeMemo) (node.Removal, error) {
	if memo.Creates {
		have.NodeNotes = memo.Removes[have.UUID]
	}
	removal := node.Removal{
		UUID: have.UUID, Claim: have.Claim, Unregister: have.OnDestroy == plan.NodeUnregister, SkipHooks: have.SkipHooks,
		Undeploys: have.UndeploysOnDestroy(), DeploymentClaim: have.UnfinishedDeployment,
		Permit: p.Policy.PermitRemoval(plan.Target{Node: have.UUID, BMC: have.BMC}, have.UndeploysOnDestroy()),
	}
	// A first deploy that never finished has not served its group.
	if !removal.Undeploys || !have.HandedOn {
		return removal, nil
	}
	ends, err := p.groupEnds(ctx, have.Membership.Group, memo.Plan, have.UUID)
	removal.InTurn = !ends
	return removal, err
}

// Operate plans an action. id is empty while it is not known.
func (p *Planner) Operate(ctx context.Context, id string, operation plan.Operation) plan.Notices {
	var site plan.Site
	if id != "" {
		site, _ = p.site(ctx, id) // The action itself reports a node that is missing, which this apply may yet create.
	}
	notices := p.Policy.Operate(site, operation)
	if err := p.equipment(ctx, site.UUID, plan.HardwareOf(operation.Steps)).CheckSteps(operation.Steps); err != nil {
		notices.Fail("", "Invalid steps", "They would fail, because %v.", err)
	}
	if reason := plan.ReasonOf(operation.Verb); site.Runs && reason != "" && !notices.HasError() {
		p.ledger.with(func(l *ledger) {
			notices = append(notices, l.together.Add(plan.OutsideParticipation(site.UUID, site.Label, site.Rollout.Membership, reason, operation.SkipHooks))...)
		})
	}
	return notices
}
