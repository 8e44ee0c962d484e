package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// CreateDeployment plans a new deployment, or the second half of a replacement.
func (p *Planner) CreateDeployment(ctx context.Context, want Wanted, memo DeploymentMemo) (plan.Decision, DeploymentMemo) {
	create := plan.Create{Want: want.Settings, ForContent: memo.Method == plan.ByReplacement}
	if want.Node != "" {
		create.Site, _ = p.site(ctx, want.Node) // The deploy itself reports a node that is missing.
	}
	var (
		conflicts plan.Notices
		newName   string
		nodePlan  plan.NodePlan
	)
	p.ledger.with(func(l *ledger) {
		create.NothingRefreshed = !l.refreshed
		create.AfterDestroy = l.promises["deployment "+want.Node] || l.promises["deployment "+create.Site.Label]
		if want.Node == "" {
			create.Site.NewNodes, create.Site.Allocated = slices.Sorted(slices.Values(l.emptyNodes)), l.allocates
			create.Site.SkipsCleaning = len(l.emptyNodes) > 0 && !l.cleansEmptyNodes && !l.allocates
			for _, node := range l.nodes {
				create.MayBeHandedOn = create.MayBeHandedOn || node.have.HandedOn
			}
		}
		newName, conflicts = l.placeCreate(&create, l.deployments[memo.Prior])
		nodePlan = l.nodePlan(create.Site.UUID, want.Node)
	})
	if conflicts != nil {
		return plan.Decision{Notices: conflicts}, DeploymentMemo{}
	}
	if memo.Prior == "" {
		create.Site.HandedOn = cmp.Or(create.Site.HandedOn, p.aheadOn(create.Site))
	}

	decision := p.Policy.Create(create)
	notices := &decision.Notices
	*notices = slices.Concat(*notices, p.imageNotices(want, decision.Action != plan.None), want.CheckDrive(decision.Action))
	next := DeploymentMemo{Creates: true, Node: create.Site.UUID, HandOn: decision.HandOn, Removes: map[string]plan.Notes{}}
	participant := create.Participation(decision, nodePlan.Downtime)
	old := cmp.Or(create.Replaces, create.Leaves)
	switch {
	case old != nil:
		next.Removes[old.Key()] = old.Notes
		if create.Replaces != nil && want.Node != "" {
			next.Node = old.UUID // node_uuid may be a name that the node gets only in this plan.
		}
		if decision.HandOn != "" {
			*notices = append(*notices, nodePlan.CheckPower(*old)...)
		}
		if !notices.HasError() {
			*notices = append(*notices, p.preflight(ctx, *old, want, plan.Reimage, participant.Leaves)...)
		}
	case participant.GoesDown && decision.Action == plan.Reimage && !create.NothingRefreshed && !notices.HasError():
		running := plan.Deployed{UUID: create.Site.UUID, NodeName: create.Site.Label}
		*notices = append(*notices, p.preflight(ctx, running, want, plan.Reimage, false)...)
	}
	if decision.Action == plan.Reimage {
		next.Promises = []string{"deployment " + cmp.Or(want.Node, newName)}
	}
	p.ledger.with(func(l *ledger) { *notices = append(*notices, l.together.Add(participant)...) })
	if !create.NothingRefreshed {
		p.recordCreate(create, decision, participant.HasTurn || nodePlan.Downtime != "")
	}
	return decision, next
}

// placeCreate notes a create in the ledger, and fills in which deployment it replaces. prior is the replaced deployment
// if Terraform planned that first, and otherwise nil. newName is the name of the new node, if the node is replaced too.
func (l *ledger) placeCreate(create *plan.Create, prior *deploymentEntry) (newName string, conflicts plan.Notices) {
	id := cmp.Or(create.Site.UUID, create.Want.Node)
	if prior != nil {
		old, node := prior.have, l.nodes[prior.have.UUID]
		prior.change, prior.inPlace = replaced, false
		if id == "" && node != nil && node.change == replaced {
			newName = node.want.Name
		}
		renamed := id != "" && node != nil && node.want != nil && node.want.Name == id
		if id == old.UUID || id == old.Node || renamed || newName != "" {
			create.Replaces = &old
			return newName, nil
		}
		create.Leaves, prior.leaves = &old, true
		conflicts = l.conflicts(old.UUID)
	}
	if id == "" {
		return "", conflicts
	}
	l.newSites[id] = true
	for _, entry := range l.deployments {
		if old := entry.have; old.UUID == id || old.NodeName == id {
			if conflicts == nil {
				conflicts = l.conflicts(old.UUID)
			}
			// Terraform refreshes a tainted resource, and then shows the provider only the create.
			if prior == nil && entry.change == unplanned && entry.refreshed && (create.Replaces == nil || !old.Taken) {
				create.Replaces, entry.change = &old, replaced
			}
		}
	}
	return "", conflicts
}
