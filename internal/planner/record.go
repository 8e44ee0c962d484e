package planner

import (
	"cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// This file writes and reads the plan's record. Only a plan with a refresh writes
// it, since nothing else tells a plan from the planning that Terraform repeats during apply.

// recordDeployment replaces what an earlier plan said of a host.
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

// forget drops the entry of a resource that is gone. The others of this apply still need it, so all are read first.
func (p *Planner) forget(kind planrecord.Kind, uuid string) {
	if p.Record.Read(kind, uuid).Plan != "" {
		p.Record.Remove(kind, uuid)
	}
}

// Party says how a deployment takes its turn. id is its node's UUID or name.
func (p *Planner) Party(id string, settings rollout.Settings) provision.Party {
	party := provision.Party{Rollout: settings, Peers: map[string]marker.Membership{}}
	p.ledger.with(func(l *ledger) { id = cmp.Or(l.sites[id].UUID, id) })
	for uuid, entry := range p.Record.Deployments(p.Record.Read(planrecord.Deployment, id).Plan) {
		if entry.Membership != nil && entry.Membership.Group == settings.Group {
			party.Peers[uuid] = *entry.Membership
		}
	}
	return party
}

// Ahead returns the hand-on of a replacement on this node whose create half comes first, as under create_before_destroy.
func (p *Planner) Ahead(id string) marker.HandOn {
	var site plan.Site
	p.ledger.with(func(l *ledger) { site = l.sites[id] })
	return p.aheadOn(site)
}

// aheadOn is for a create that is planned again during apply. Terraform then shows the provider
// nothing of the resource that it replaces, and refuses any disk_action but that of its own plan.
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

// HasDeploymentTurn reports whether the plan has given a node's deployment an update for the
// node's work. Without a record that says otherwise it has, and if not, the next plan shows the work again.
func (p *Planner) HasDeploymentTurn(nodeUUID string) bool {
	planned := p.Record.Read(planrecord.Node, nodeUUID).Plan
	return planned == "" || p.Record.Read(planrecord.Deployment, nodeUUID).Plan == planned
}
