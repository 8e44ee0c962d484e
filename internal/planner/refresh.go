package planner

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/deployment"
)

// Refresh is the outcome of reading a resource's host.
type Refresh[Notes any] struct {
	// Node is nil if Ironic was not asked, or does not know the host.
	Node  *ironic.Node
	Notes Notes
	// Gone says that the resource leaves state.
	Gone    bool
	Notices plan.Notices
	// BIOSDrift has, for a node, Ironic's value of each applied setting that differs.
	BIOSDrift map[string]string
	// VIFs are those on the node of a deployment that lists any.
	VIFs []string
}

// RefreshNode reads a node, and decides whether one that is missing leaves state.
func (p *Planner) RefreshNode(ctx context.Context, have plan.Enrolled) (refresh Refresh[plan.NodeNotes], err error) {
	if p.Client != nil {
		refresh.Node, err = p.Client.ForRefresh().RefreshNode(ctx, have.UUID)
	}
	switch {
	case ironic.KindOf(err) == ironic.NotFound && have.Taken:
		refresh.Gone, err = true, nil
	case ironic.KindOf(err) == ironic.NotFound:
		have.Lost, refresh.Notices, err = p.onMissing(ctx, have.UUID, have.Missing(plan.Progress{State: ironic.Enroll}), have.SeenAt)
		refresh.Gone = have.Lost == ""
	case refresh.Node != nil && p.Policy.OnRestoredNode(have, refresh.Node) != "":
		have.Lost, refresh.Node = p.Policy.OnRestoredNode(have, refresh.Node), nil
	case refresh.Node != nil:
		p.Saw(refresh.Node)
		have.Lost = ""
		if have.Progress, err = plan.ProgressOf(refresh.Node, have.Claim); have.Taken {
			refresh.Notices.Warn("Node "+refresh.Node.Label()+" is managed elsewhere", "This resource will neither change nor delete it: %s.", plan.TakenOver)
		}
		if wanted := have.Lifecycle.Wanted(); err == nil && len(wanted.Lacking(have.Progress).BIOS) == 0 {
			var list plan.BIOSList
			list, err = provision.BIOSListOf(ctx, p.Client.ForRefresh(), have.UUID, wanted.BIOS)
			_, refresh.BIOSDrift = list.Compare(wanted.BIOS)
			refresh.Notices = append(refresh.Notices, list.WarnOfUnlisted(have.Label, wanted.BIOS)...)
			have.Progress = have.WithBIOSDrift(refresh.BIOSDrift)
		}
	}
	refresh.Notes = have.NodeNotes
	p.ledger.with(func(l *ledger) {
		if l.refreshed, l.gone[have.UUID] = true, refresh.Gone; err == nil && !refresh.Gone {
			l.node(have).refreshed = true
		}
	})
	return refresh, err
}

// RefreshDeployment reads a deployment's node, and decides whether the deployment leaves state.
func (p *Planner) RefreshDeployment(ctx context.Context, have plan.Deployed) (refresh Refresh[plan.Notes], err error) {
	if p.Client != nil {
		refresh.Node, err = p.Client.ForRefresh().RefreshNode(ctx, have.UUID)
	}
	switch node := refresh.Node; {
	case ironic.KindOf(err) == ironic.NotFound:
		if have.Lost, err = "", nil; have.Runs() {
			have.Lost, refresh.Notices, err = p.onMissing(ctx, have.UUID, plan.Missing{Label: have.Label(), Ran: true}, have.DeployedAt)
		}
		refresh.Gone = have.Lost == ""
	case node != nil && p.Policy.OnRestored(have, node) != "":
		p.Saw(node)
		have.Lost = p.Policy.OnRestored(have, node)
	case node != nil:
		p.Saw(node)
		have.NodeName = node.Name
		have.Observation, err = plan.Observe(node, have.Claim)
		if refresh.Gone = p.Policy.IsGone(have); !refresh.Gone {
			refresh.Notices = plan.AfterRefresh(have, node.LastError, deployment.RemoteChanges(node, have.InstanceInfo))
		}
		if refresh.VIFs = have.VIFs; err == nil && len(have.VIFs) > 0 && have.Runs() && !refresh.Gone {
			refresh.VIFs, err = p.Client.ForRefresh().VIFsOf(ctx, node.UUID)
		}
	}
	refresh.Notes = have.Notes
	p.ledger.with(func(l *ledger) {
		if l.refreshed = true; err == nil && !refresh.Gone {
			l.deployment(have).refreshed = true
		} else {
			delete(l.deployments, have.Key())
		}
	})
	return refresh, err
}

// Imported notes that this very plan imports a deployment.
func (p *Planner) Imported(have plan.Deployed) {
	p.ledger.with(func(l *ledger) { l.deployment(have).imported = true })
}

// onMissing is for a host that Ironic does not know. seenAt is when state last saw it.
func (p *Planner) onMissing(ctx context.Context, uuid string, missing plan.Missing, seenAt string) (plan.Loss, plan.Notices, error) {
	missing.DeletedByApply = p.Record.Read(planrecord.DeletedNode, uuid).Plan != ""
	if (missing.Ran || missing.WouldBoot) && p.Policy.OnLostHost == "" {
		remembers, err := p.hasNodeFrom(ctx, seenAt)
		if err != nil {
			return "", nil, err
		}
		missing.DatabaseLost = !remembers
	}
	loss, notices := p.Policy.OnMissing(missing)
	return loss, notices, nil
}
