package planner

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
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
		update.NodePlan = l.nodePlan(have.UUID, want.Node)
	})
	var err error
	if update.Node, update.Destination, err = p.relation(ctx, have, want.Node, update.Refreshed); err != nil {
		return plan.Decision{}, err
	}
	if update.Held, err = p.alreadyHeld(ctx, have, want.InstanceInfo); err != nil {
		return plan.Decision{}, err
	}

	decision := p.Policy.Update(update)
	notices, replaces := &decision.Notices, decision.Method == plan.ByReplacement
	*notices = slices.Concat(*notices, p.imageNotices(want, decision.Action != plan.None), want.CheckDrive(decision.Action))
	if !notices.HasError() && (decision.Action == plan.Reimage || decision.Action == plan.Rebuild) {
		*notices = append(*notices, p.preflight(ctx, have, want, decision.Action, false)...)
	}
	participant := decision.Participation(have, want.Settings)
	if update.Refreshed {
		p.recordDeployment(have.UUID, want.Settings, participant.HasTurn || update.Joins(), planrecord.Entry{})
		if group := want.Rollout.Group; group != "" && (update.Joins() || decision.Method == plan.ByRecovering) {
			p.Record.Write(planrecord.Entry{Kind: planrecord.RunningGroup, Name: group})
		}
	}
	p.ledger.with(func(l *ledger) {
		entry := l.deployment(have)
		if entry.inPlace = !replaces; update.Node != plan.SameNode || replaces {
			entry.change = replaced
		}
		// The host of a replacement is added to the plan's hosts when its create half is planned.
		if !replaces {
			*notices = slices.Concat(*notices, l.together.Add(participant), l.conflicts(have.UUID))
		}
	})
	return decision, nil
}

func (l *ledger) nodePlan(uuid, wantedNode string) (planned plan.NodePlan) {
	planned.Replaced = wantedNode == "" && l.reallocated[uuid]
	if node := l.nodes[uuid]; node != nil {
		planned.Replaced = planned.Replaced || (wantedNode == "" && node.change == replaced)
		planned.Destroyed, planned.Cleaned, planned.Downtime = node.change == destroyed, node.cleaned, node.downtime
		planned.KeptOff = node.change == kept && node.downtime == "" && plan.ReasonOf(node.want.PowerTarget) == marker.ToPowerOff
	}
	return planned
}

// relation finds out whether an ID means the deployment's present node. If no node has that name, this plan may be about
// to give it to the present node. So the answer is UnknownNode while canWait says that apply can still decide.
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

// site describes a node. With an error, it still returns what is known from the ID alone.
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

// alreadyHeld returns the wanted keys of instance_info that the node has although state lacks them. The older provider
// left keys such as capabilities out of its state although it sent them.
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
