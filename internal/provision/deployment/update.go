package deployment

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Change is a planned change to a deployment in state.
type Change struct {
	Spec
	Method plan.Method
	// Adjusts is as in plan.Decision.
	Adjusts bool
	Have    plan.Deployed
	Permit  plan.Permit
	// To and ToPermit are the other host of plan.ByMove.
	To       string
	ToPermit plan.Permit
}

// Update carries out a change. It returns nil if it did not have to look at the host.
func Update(ctx context.Context, run *provision.Run, change Change) (*provision.Claimed, error) {
	limited, cancel := context.WithTimeout(ctx, change.Timeout)
	defer cancel()
	have := change.Have
	switch {
	case change.Method == plan.ByRecovering:
		node, err := adoptAgain(limited, run, have, change.Spec)
		if err == nil {
			err = setVIFs(limited, run.Host(node), change.VIFs, nil)
		}
		return &provision.Claimed{Node: node, Claim: have.Claim}, err
	case change.Method.KeepsSystem() && !change.concernsIronic():
		return nil, nil
	}

	h, earlier, err := readOwn(limited, run, have)
	if err != nil {
		return nil, err
	}
	h.Permit = change.Permit
	switch {
	case change.Method == plan.ByMove:
		return move(ctx, h, change)
	case change.Method.KeepsSystem():
		err = change.adjust(ctx, h)
	default:
		err = change.rewrite(ctx, h, earlier)
	}
	return &provision.Claimed{Node: h.Node, Claim: have.Claim}, err
}

// concernsIronic is false for a change that only state records, which must work even for a host that is not ours any more.
func (c Change) concernsIronic() bool {
	have := c.Have
	if have.TearingDown {
		return false
	}
	own := c.Adjusts || have.Rollout.PlainMembership() != c.Rollout.PlainMembership() || !have.Rollout.Ready.Equal(c.Rollout.Ready)
	return (own && !have.Taken) || len(have.MovedKeys(c.InstanceInfo)) > 0 || !slices.Equal(have.VIFs, c.VIFs) || (c.Protected != nil && *c.Protected != have.Protected)
}

// readOwn reads a node that must still run the deployment's system.
func readOwn(ctx context.Context, run *provision.Run, have plan.Deployed) (*provision.Host, *marker.Deployment, error) {
	node, err := run.Client.Nodes().Get(ctx, have.UUID)
	if err != nil {
		return nil, nil, err
	}
	if !node.State.Deployed() {
		return nil, nil, fmt.Errorf("node %s is %q: it has been undeployed since the plan was made; plan again", node.Label(), node.State)
	}
	mark, err := marker.OfDeployment(node)
	if err == nil && !mark.HeldBy(have.Claim, node) {
		err = provision.NotOurs(node)
	}
	return run.Host(node), mark, err
}

// rewrite puts other content in place, or finishes an earlier run's work on it.
func (c Change) rewrite(ctx context.Context, h *provision.Host, earlier *marker.Deployment) error {
	reason, phase := marker.ToReimage, marker.Reimaging
	if c.Method == plan.ByRebuild || (c.Method == plan.ByFinishing && earlier != nil && earlier.Phase == marker.Rebuilding) {
		reason, phase = marker.ToRebuild, marker.Rebuilding
	}
	c.Content = c.Following(c.Have.Content)
	d := newAttempt(h, c.Spec, phase)
	defer d.end()
	d.keepClaim(c.Have.Claim)
	verdict, dropped := d.verdict(earlier), plan.DroppedVIFs(c.Have.VIFs, c.VIFs)

	verbs := func(ctx context.Context) error { return d.reimage(ctx, c.Have.Claim) }
	switch {
	case reason == marker.ToRebuild || verdict == marker.Done:
		verbs = func(ctx context.Context) error {
			if err := setVIFs(ctx, h, c.VIFs, dropped); err != nil {
				return err
			}
			return d.rebuild(ctx)
		}
	case verdict == marker.Resume || (verdict == marker.Send && earlier != nil && earlier.Phase == marker.Reimaging):
		verbs = d.deploy // The disks have been erased already.
	}
	if (verdict == marker.Resume || verdict == marker.Done) && len(dropped) == 0 {
		return d.take(ctx, d.resuming(reason, verbs))
	}
	return d.take(ctx, d.rewriting(reason, verbs))
}

// adjust changes a deployment whose system stays.
func (c Change) adjust(ctx context.Context, h *provision.Host) error {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	if err := h.SetMembership(limited, c.Rollout.Membership()); err != nil {
		return err
	}
	if err := adjust(limited, h, c.Have.MovedKeys(c.InstanceInfo), c.Protected); err != nil {
		return err
	}
	dropped := plan.DroppedVIFs(c.Have.VIFs, c.VIFs)
	if len(dropped) == 0 && !slices.Equal(c.Have.VIFs, c.VIFs) {
		if err := setVIFs(limited, h, c.VIFs, nil); err != nil {
			return err
		}
	}
	return keepSystem(ctx, h, c.Spec, dropped)
}

// adjust sets a node's protection, and the keys of instance_info that give another address for the same image.
func adjust(ctx context.Context, h *provision.Host, moved ironic.Document, protected *bool) error {
	return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if protected != nil {
			patch.Field(node.Fields, "protected", *protected)
		}
		takeBack(&patch, node)
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: moved, Resend: slices.Collect(maps.Keys(moved))})
		return patch, err
	})
}

// keepSystem does the turn, if one is due, that writes no disk: the node's work, the loss of VIFs, or the end of an earlier run's turn.
func keepSystem(ctx context.Context, h *provision.Host, spec Spec, droppedVIFs []string) error {
	turn := provision.Turn{Party: spec.Party, Timeout: spec.Timeout, Reason: plan.UnfinishedTurn(h.Node), Begun: true}
	if len(droppedVIFs) > 0 {
		turn.Reason, turn.Begun, turn.SparesBMC = marker.ToService, false, true
		turn.Check = func(ctx context.Context) error {
			return provision.FitOf(h.Node).CheckVIFs(ctx, h.Client, spec.VIFs, "")
		}
		turn.Verbs = func(ctx context.Context) error { return setVIFs(ctx, h, spec.VIFs, droppedVIFs) }
	}
	if turn = h.With(turn, h.Run.Deferred(h.Node.UUID)); turn.Reason == "" {
		return nil
	}
	return h.TakeTurn(ctx, turn)
}

// move undeploys one host and deploys another. If it fails between the two, the
// next refresh finds the first undeployed, and a create resumes the second.
func move(ctx context.Context, h *provision.Host, change Change) (*provision.Claimed, error) {
	onto, err := h.Client.Nodes().Get(ctx, change.To)
	if err != nil {
		return nil, err
	}
	err = h.TakeTurn(ctx, provision.Turn{
		Reason: marker.ToRemove, Replaced: true, Party: change.Party, Timeout: change.Timeout, Goal: provision.Undeploy,
		Write: &provision.Write{Content: change.Content, Verb: ironic.VerbDeploy, VIFs: change.VIFs}, Onto: onto,
		Verbs: func(ctx context.Context) error { return undeploy(ctx, h, change.Have.Claim) },
	})
	if err != nil {
		return nil, err
	}
	return Create(ctx, h.Run, Creation{Spec: change.Spec, Node: change.To, Permit: change.ToPermit})
}
