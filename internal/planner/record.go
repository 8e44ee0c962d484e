package planner

import (
	"cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// This file writes and reads the plan's record: see package planrecord. Terraform plans each resource again during
// apply, and that must not overwrite the record. A refresh is the only sign of a real plan, so a create or an update is
// recorded only after one.

// recordDeployment replaces what an earlier plan said of a host. It removes the entry if this plan has no work for the
// host.
func (p *Planner) recordDeployment(uuid string, want plan.Settings, concerned bool, entry planrecord.Entry) {
	if !concerned {
		p.Record.Remove(planrecord.Deployment, uuid)
		return
	}
	membership := want.Rollout.Membership()
	entry.Kind, entry.Name, entry.Membership = planrecord.Deployment, uuid, &membership
	p.Record.Write(entry)
}

func (p *Planner) recordCreate(create plan.Create, decision plan.Decision, concerned bool) {
	if group := create.Want.Rollout.Group; group != "" {
		p.Record.Write(planrecord.Entry{Kind: planrecord.Group, Name: group})
	}
	if site := create.Site; site.UUID != "" {
		p.recordDeployment(site.UUID, create.Want, concerned, planrecord.Entry{HandOn: decision.HandOn, SeenAt: site.SeenAt})
	}
}

// forget removes the entry of a resource that is gone. The other resources of this apply still need that entry, so it
// calls Read first, which keeps all entries in memory.
func (p *Planner) forget(kind planrecord.Kind, uuid string) {
	if p.Record.Read(kind, uuid).Plan != "" {
		p.Record.Remove(kind, uuid)
	}
}

// NodeDeleted records that this apply has deleted a node. A state that still holds its host as running is then out of
// date, and no sign of a host that Ironic has forgotten.
func (p *Planner) NodeDeleted(uuid string) {
	p.Record.Write(planrecord.Entry{Kind: planrecord.DeletedNode, Name: uuid})
}

// Party returns a deployment's rollout settings together with the other hosts of its group that the plan recorded. id is
// its node's UUID or name.
func (p *Planner) Party(id string, settings rollout.Settings) provision.Party {
	party := provision.Party{Rollout: settings, Peers: map[string]marker.Membership{}}
	p.ledger.with(func(l *ledger) { id = cmp.Or(l.sites[id].UUID, id) })
	for uuid, entry := range p.Record.Deployments(p.Record.Read(planrecord.Deployment, id).Plan) {
		if entry.Membership != nil && entry.Membership.Group == settings.Group {
			party.Peers[uuid] = *entry.Membership
		}
	}
	running := p.Record.Read(planrecord.RunningGroup, settings.Group).Plan
	party.GroupHasRun = running != "" && running == p.Record.Read(planrecord.Group, settings.Group).Plan
	return party
}

// Ahead is for a replacement whose create half runs first, as under create_before_destroy. It returns the mark that the
// destroy half would have left on the node, or "" if the plan recorded no such replacement.
func (p *Planner) Ahead(id string) marker.HandOn {
	var site plan.Site
	p.ledger.with(func(l *ledger) { site = l.sites[id] })
	handOn := p.aheadOn(site)
	p.ledger.with(func(l *ledger) { l.replacedAhead[site.UUID] = handOn != "" })
	return handOn
}

// aheadOn is Ahead for a site. When Terraform plans such a create again during apply, it shows the provider nothing of
// the resource that it replaces, and yet demands the same disk_action. Only the plan's record can supply that.
func (p *Planner) aheadOn(site plan.Site) marker.HandOn {
	var mayBeApply bool
	p.ledger.with(func(l *ledger) { mayBeApply = !l.refreshed && len(l.newNodes) == 0 })
	if !mayBeApply || site.HandedOn != "" || site.State == "" || !site.State.Deployed() {
		return ""
	}
	if entry := p.Record.Read(planrecord.Deployment, site.UUID); entry.SeenAt == site.SeenAt {
		return entry.HandOn
	}
	return ""
}

// HasDeploymentTurn reports whether the plan updates a node's deployment, in whose turn the node's work can be done.
// Without a record it assumes so. If that is wrong, the work is not done, and the next plan shows it again.
func (p *Planner) HasDeploymentTurn(nodeUUID string) bool {
	planned := p.Record.Read(planrecord.Node, nodeUUID).Plan
	return planned == "" || p.Record.Read(planrecord.Deployment, nodeUUID).Plan == planned
}
