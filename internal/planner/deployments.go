package planner

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// DeploymentMemo is a deployment's Memo.
type DeploymentMemo = Memo[plan.Notes]

// Wanted is a deployment's configuration.
type Wanted struct {
	plan.Settings
	// Source has no URL while any part of it is unknown.
	Source userdata.Source
}

// UpdateDeployment plans a deployment that is both in state and in the configuration.
func (p *Planner) UpdateDeployment(ctx context.Context, have plan.Deployed, want Wanted) (plan.Decision, error) {
	update := plan.Update{Have: have, Want: want.Settings}
	p.ledger.with(func(l *ledger) {
		entry := l.deployment(have)
		entry.change, update.Refreshed, update.JustImported = kept, entry.refreshed, entry.imported
		update.NodePlan = l.nodePlan(have, want.Node)
	})
	var err error
	if update.Node, update.Destination, err = p.relation(ctx, have, want.Node, update.Refreshed); err != nil {
		return plan.Decision{}, err
	}
	if update.Held, err = p.alreadyHeld(ctx, have, want.InstanceInfo); err != nil {
		return plan.Decision{}, err
	}

	decision := p.Policy.Update(update)
	decision.Notices = slices.Concat(decision.Notices, update.BesideService(decision.Method), p.imageNotices(want, decision.Action != plan.None))
	switch {
	case decision.Notices.HasError():
	case decision.Method == plan.ByReplacement:
		decision.Notices = append(decision.Notices, p.warnOfLateFill(have, want)...)
	case decision.Action == plan.Reimage || decision.Action == plan.Rebuild:
		decision.Notices = append(decision.Notices, p.rehearse(ctx, have, want, decision.Action)...)
	}
	p.ledger.with(func(l *ledger) {
		decision.Notices = append(decision.Notices, l.together.Member(have.Label(), want.Settings)...)
		if update.Refreshed && (decision.Method == plan.ByReplacement || decision.Action == plan.Reimage || decision.Action == plan.Rebuild) {
			decision.Notices = append(decision.Notices, l.together.GoesDown(have, want.Settings)...)
		}
	})
	if update.Node == plan.SameNode && decision.Method != plan.ByReplacement {
		p.ledger.with(func(l *ledger) { decision.Notices = append(decision.Notices, l.conflicts(have.UUID)...) })
	} else {
		p.ledger.with(func(l *ledger) { l.deployment(have).change = replaced })
	}
	return decision, nil
}

func (l *ledger) nodePlan(have plan.Deployed, wantedNode string) (planned plan.NodePlan) {
	planned.Replaced = wantedNode == "" && l.reallocated[have.UUID]
	if node := l.nodes[have.UUID]; node != nil && node.want != nil {
		planned.Replaced = planned.Replaced || (wantedNode == "" && node.change == replaced)
		planned.Cleaned, planned.Serviced, planned.NewBMC = node.cleaned, node.serviced, node.want.Machine.BMC.Differs(have.BMC)
	}
	return planned
}

// relation finds out which node an ID means. A name that no node has may be about to be
// the deployment's own, so a plan that can still leave that to apply does.
func (p *Planner) relation(ctx context.Context, have plan.Deployed, id string, canWait bool) (plan.Relation, plan.Site, error) {
	if id == "" {
		return plan.UnknownNode, plan.Site{}, nil
	}
	var renamed, created bool
	p.ledger.with(func(l *ledger) {
		node := l.nodes[have.UUID]
		renamed = node != nil && node.want != nil && node.want.Name == id
		created = slices.Contains(l.emptyNodes, id)
	})
	if renamed || slices.Contains([]string{have.Node, have.UUID, have.NodeName}, id) {
		return plan.SameNode, plan.Site{}, nil
	}
	site, err := p.site(ctx, id)
	switch {
	case site.UUID == have.UUID:
		return plan.SameNode, site, nil
	case site.UUID != "" || (created && !canWait):
		return plan.OtherNode, site, nil
	case canWait && (err == nil || ironic.KindOf(err) == ironic.NotFound):
		return plan.UnknownNode, site, nil
	default:
		return plan.OtherNode, site, err
	}
}

// site describes a node as well as it can, even with an error.
func (p *Planner) site(ctx context.Context, id string) (site plan.Site, err error) {
	seen := func() {
		p.ledger.with(func(l *ledger) { site = l.sites[id] })
	}
	if seen(); site.UUID == "" {
		_, err = p.lookUp(ctx, id)
		seen()
	}
	if site.Label = cmp.Or(site.Label, id); uuid.Validate(id) == nil {
		site.UUID = id
	}
	return site, err
}

// alreadyHeld covers for the older provider, which left keys such as
// capabilities out of its state although it sent them.
func (p *Planner) alreadyHeld(ctx context.Context, have plan.Deployed, wanted ironic.Document) (ironic.Document, error) {
	added := maps.Clone(wanted)
	maps.DeleteFunc(added, func(key string, _ any) bool { return have.InstanceInfo[key] != nil })
	if have.Claim != "" || have.Lost != "" || len(added) == 0 {
		return nil, nil
	}
	if p.Client == nil {
		return nil, ErrProviderUnknown
	}
	node, err := p.Client.ForRefresh().RefreshNode(ctx, have.UUID)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(added, func(key string, value any) bool { return !ironic.Matches(node.InstanceInfo()[key], value) })
	return added, nil
}

// CreateDeployment plans a new deployment, or the second half of a replacement.
func (p *Planner) CreateDeployment(ctx context.Context, want Wanted, memo DeploymentMemo) (plan.Decision, DeploymentMemo) {
	create := plan.Create{Want: want.Settings}
	if want.Node != "" {
		create.Site, _ = p.site(ctx, want.Node) // The deploy itself reports a node that is missing.
	}
	var (
		conflicts plan.Notices
		newName   string
	)
	p.ledger.with(func(l *ledger) {
		create.NothingRefreshed = !l.refreshed
		create.AfterUndeploy = l.promises["deployment "+want.Node] || l.promises["deployment "+create.Site.Label]
		if want.Node == "" {
			create.Site.NewNodes, create.Site.Allocated = slices.Sorted(slices.Values(l.emptyNodes)), l.allocates
			create.Site.SkipsCleaning = len(l.emptyNodes) > 0 && !l.cleansEmptyNodes && !l.allocates
		}
		newName, conflicts = l.placeCreate(&create, l.deployments[memo.Prior])
		conflicts = append(conflicts, l.together.Member(cmp.Or(create.Site.Label, want.Name, "a new host"), want.Settings)...)
	})
	if conflicts != nil {
		return plan.Decision{Notices: conflicts}, DeploymentMemo{}
	}
	if memo.Prior == "" && create.Replaces == nil {
		create.Leaves = p.ledger.awaitTainted(ctx)
	}

	decision := p.Policy.Create(create)
	decision.Notices = append(decision.Notices, p.imageNotices(want, decision.Action != plan.None)...)
	next := DeploymentMemo{Creates: true, Removes: map[string]plan.Notes{}}
	olds := create.Leaves
	if old := create.Replaces; old != nil {
		olds = []plan.Deployed{*old}
	}
	for _, old := range olds {
		next.Removes[old.Key()] = old.Notes
		if !decision.Notices.HasError() {
			decision.Notices = slices.Concat(decision.Notices, p.warnOfLateFill(old, want), p.rehearse(ctx, old, want, plan.Reimage))
		}
	}
	if decision.Action == plan.Reimage {
		next.Promises = []string{"deployment " + cmp.Or(want.Node, newName)}
	}
	return decision, next
}

// placeCreate records a create, and fills in which deployment it replaces. prior is nil
// unless Terraform planned that one first. newName is for a node that is replaced too.
func (l *ledger) placeCreate(create *plan.Create, prior *deploymentEntry) (newName string, conflicts plan.Notices) {
	id := cmp.Or(create.Site.UUID, create.Want.Node)
	if prior != nil {
		old, node := prior.have, l.nodes[prior.have.UUID]
		prior.change = replaced
		if id == "" && node != nil && node.change == replaced {
			newName = node.want.Name
		}
		renamed := id != "" && node != nil && node.want != nil && node.want.Name == id
		if id == old.UUID || id == old.Node || renamed || newName != "" {
			create.Replaces = &old
			return newName, nil
		}
		create.Leaves, prior.leaves = []plan.Deployed{old}, true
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
			if prior == nil && entry.change == unplanned && entry.refreshed && (create.Replaces == nil || !old.Taken) {
				create.Replaces, entry.change = &old, replaced
			}
		}
	}
	return "", conflicts
}

// DestroyDeployment plans a deployment that has left the configuration.
func (p *Planner) DestroyDeployment(have plan.Deployed) (notices plan.Notices) {
	p.ledger.with(func(l *ledger) {
		entry := l.deployment(have)
		entry.change, entry.leaves = destroyed, true
		notices = l.conflicts(have.UUID)
	})
	if notices != nil {
		return notices
	}
	return p.Policy.Destroy(have)
}

// Removal returns a deployment as the plan of its destroy saw it, and the errors
// of that plan. Before 1.3, Terraform does not show a destroy's plan to the provider.
func (p *Planner) Removal(have plan.Deployed, memo DeploymentMemo) (_ plan.Deployed, notices plan.Notices) {
	if notes, planned := memo.Removes[have.Key()]; planned {
		have.Notes = notes
	} else if memo.Creates && !have.Forgets {
		notices.Fail("", "Host "+have.Label()+" was not undeployed",
			"Its deployment is tainted, and a plan without a refresh cannot check the replacement. Plan again without -refresh=false.")
		return have, notices
	}
	return have, slices.DeleteFunc(p.Policy.Destroy(have), func(notice plan.Notice) bool { return !notice.Error })
}

// Target is the machine that a deployment's plan was about. The same apply may have given its node a new BMC.
func (p *Planner) Target(have plan.Deployed) plan.Target {
	target := have.Target()
	p.ledger.with(func(l *ledger) {
		if node := l.nodes[have.UUID]; node != nil && node.want != nil && node.want.Machine.BMC.Differs(node.have.Machine.BMC) {
			target.BMC = node.want.Machine.BMC
		}
	})
	return target
}
