package deployment

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
)

// Removal is the planned destroy of a deployment. Have is the deployment as the plan saw it.
type Removal struct {
	plan.Removal
	provision.Party
	Have    plan.Deployed
	Permit  plan.Permit
	Timeout time.Duration
}

// Delete undeploys a host, or hands it on to the create half of a replacement.
// It returns provision.ErrNotOurs, and does nothing, if the host runs another system.
func Delete(ctx context.Context, run *provision.Run, removal Removal) error {
	limited, cancel := context.WithTimeout(ctx, removal.Timeout)
	defer cancel()
	have := removal.Have
	node, err := run.Client.Nodes().Get(limited, have.UUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	if mark, err := marker.OfDeployment(node); err != nil || (node.State.Deployed() && !mark.HeldBy(have.Claim, node)) {
		return cmp.Or(err, provision.NotOurs(node))
	}

	h := run.Permitted(node, removal.Permit)
	verbs := func(ctx context.Context) error { return undeploy(ctx, h, have.Claim) }
	switch {
	case removal.HandOn != "" && node.State.Deployed() && node.State != ironic.TeardownFailed:
		return handOn(limited, h, removal)
	case removal.Way == plan.ComesBack:
		return verbs(limited) // It runs nothing, and stays a member that is down.
	case removal.Way == plan.WithoutTurn:
		return h.Dismantle(limited, verbs)
	case removal.Way == plan.InTurn && removal.Rollout.Group == "":
		// The deployment was imported, and its state has never had the group's settings.
		if removal.Party, err = h.Outside(false); err != nil {
			return err
		}
	}
	return h.TakeTurn(ctx, provision.Turn{
		Reason: marker.ToRemove, Party: removal.Party, Timeout: removal.Timeout, Goal: provision.Undeploy, Verbs: verbs,
		Begun: !node.State.Deployed(), CannotWait: removal.Way == plan.Replaced, Replaced: removal.Way == plan.Replaced,
	})
}

// handOn sends no verb. It only marks the host, so that the create half may reimage it in its turn.
func handOn(ctx context.Context, h *provision.Host, removal Removal) error {
	have := removal.Have
	// The create half cannot tell that the host has been redeployed since the plan was made, so the gate is asked now.
	if err := h.Pass(provision.Undeploy, ironic.VerbUndeploy); err != nil {
		return err
	}
	// Ironic takes no patch during a step.
	if err := h.Reach(ctx, provision.Settle); err != nil {
		return err
	}
	if err := h.RereadIfMoved(ctx); err != nil {
		return err
	}
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		mark, err := marker.OfDeployment(node)
		switch {
		case err != nil || !node.State.Deployed():
			return nil, err
		case !mark.HeldBy(have.Claim, node):
			return nil, provision.NotOurs(node)
		case mark == nil: // The host was imported, or deployed by an older provider.
			mark = &marker.Deployment{Header: marker.NewHeader(have.HostDigest()), Phase: marker.Finished, Keys: slices.Sorted(maps.Keys(have.InstanceInfo))}
			mark.Claim, mark.FinishedAt = have.Claim, have.DeployedAt
		}
		mark.HandedOn = removal.HandOn
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: ironic.Document{marker.Key: mark}})
		return patch, err
	})
}

// takeBack adds to a patch the removal of the handed_on mark, since a resource holds the host again.
func takeBack(patch *ironic.Patch, node *ironic.Node) {
	if mark, _ := marker.OfDeployment(node); mark != nil && mark.HandedOn != "" { // The caller reports a damaged one.
		patch.Remove(marker.DeploymentPath + "/handed_on")
	}
}

// undeploy takes the system with this claim off a host, and waits for the cleaning.
func undeploy(ctx context.Context, h *provision.Host, claim string) error {
	release, err := h.Run.Locks.ForUndeploy(ctx, h.Node.UUID)
	if err != nil {
		return err
	}
	defer release()
	if err := h.Reread(ctx); err != nil {
		return err
	}
	if mark, err := marker.OfDeployment(h.Node); err != nil || (h.Node.State.Deployed() && !mark.HeldBy(claim, h.Node)) {
		return cmp.Or(err, provision.NotOurs(h.Node))
	}
	return allocation.UndeployKeeping(ctx, h)
}
