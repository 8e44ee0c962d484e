package planner

import (
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
)

// DestroyDeployment plans a deployment that has left the configuration.
func (p *Planner) DestroyDeployment(have plan.Deployed) (notices plan.Notices, memo DeploymentMemo) {
	// Terraform plans the destroy of a deposed object again during apply.
	if p.IsReplacedAhead(have) {
		return nil, memo
	}
	p.ledger.with(func(l *ledger) {
		entry := l.deployment(have)
		entry.change, entry.leaves = destroyed, true
		notices = l.conflicts(have.UUID)
	})
	if notices != nil {
		return notices, memo
	}
	if have.GroupName() != "" && !have.Taken {
		p.Record.Write(planrecord.Entry{Kind: planrecord.Deployment, Name: have.UUID, Leaves: true})
	}
	return p.Policy.Destroy(have), DeploymentMemo{Plan: p.Record.Plan()}
}

// Removal returns a deployment as the plan of its destroy saw it, and what that destroy does.
func (p *Planner) Removal(ctx context.Context, have plan.Deployed, memo DeploymentMemo) (plan.Deployed, plan.Removal, plan.Notices, error) {
	destruction := plan.Destruction{Replaced: memo.Creates, SameNode: memo.Node == have.UUID, HandOn: memo.HandOn}
	if notes, seen := memo.Removes[have.Key()]; seen {
		have.Notes, destruction.Seen = notes, true
	}
	var err error
	if !memo.Creates && have.IsUndeployedOnDestroy() {
		destruction.GroupEnds, err = p.groupEnds(ctx, have.GroupName(), memo.Plan, have.UUID)
	}
	removal, refusals := p.Policy.Remove(have, destruction)
	return have, removal, refusals, err
}

// DeploymentDestroyed notes that a deployment's destroy is done.
func (p *Planner) DeploymentDestroyed(have plan.Deployed, memo DeploymentMemo) {
	p.Destroyed(memo.Promises)
	// The create half must see the host as the destroy half has left it.
	p.ledger.with(func(l *ledger) {
		delete(l.sites, have.UUID)
		delete(l.sites, have.NodeName)
	})
	if !memo.Creates {
		p.forget(planrecord.Deployment, have.UUID)
	}
}

// groupEnds reports whether a plan destroys every member of a group, and creates none.
// leaving is a member that is known to go, even where the plan has left no record.
func (p *Planner) groupEnds(ctx context.Context, group, planID, leaving string) (bool, error) {
	if group == "" {
		return true, nil
	}
	err := p.once("members", func() (err error) {
		p.members, _, _, err = p.Client.AllNodes(ctx, "uuid,provision_state,extra,instance_info")
		return err
	})
	recorded := p.Record.Deployments(planID)
	stays := func(node *ironic.Node) bool {
		if marker.OfRollout(node).Group != group || node.UUID == leaving || recorded[node.UUID].Leaves {
			return false
		}
		// A member that has no deployment to destroy goes too, unless another configuration has its node and may be deploying it again.
		progress, _ := plan.ProgressOf(node, "") // With a damaged marker, it stays.
		own := p.Record.Read(planrecord.Node, node.UUID)
		return !progress.IsUnheldMember() || !own.Leaves || own.Plan != planID
	}
	joined := planID != "" && p.Record.Read(planrecord.Group, group).Plan == planID
	return !joined && !slices.ContainsFunc(p.members, stays), err
}

// IsReplacedAhead reports whether this apply has already put a new deployment in this one's place, as under create_before_destroy.
func (p *Planner) IsReplacedAhead(have plan.Deployed) (replaced bool) {
	p.ledger.with(func(l *ledger) { replaced = l.replacedAhead[have.UUID] })
	return replaced
}
