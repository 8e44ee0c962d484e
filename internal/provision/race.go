package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// rivalWindow is how long a rival's write may trail its last look at the node.
const rivalWindow = 500 * time.Millisecond

var errLostRace = errors.New("someone else began to use it at the same moment")

func (d *deployAttempt) lostRaceError() error {
	return fmt.Errorf("node %s was not deployed by this run: %w", d.node.Label(), errLostRace)
}

func lostRace(err error) bool {
	var refusal *StepError
	return errors.Is(err, errLostRace) || (errors.As(err, &refusal) && refusal.Reason == reasonLostRace)
}

// awaitRivalWrites decides between runs that want the same allocated node.
// Setting instance_uuid decides other races, but an allocation already holds
// that field. So each run writes its marker and waits a moment. The run whose
// marker is still there goes on, and removes the keys that the others wrote.
func (d *deployAttempt) awaitRivalWrites(ctx context.Context, before *ironic.Node) error {
	var rivalKeys []string
	for key := range d.node.InstanceInfo() {
		if key != MarkerKey && before.InstanceInfo()[key] == nil && d.InstanceInfo[key] == nil {
			rivalKeys = append(rivalKeys, key)
		}
	}
	if err := pause(ctx, rivalWindow); err != nil {
		return err
	}
	if err := d.reread(ctx); err != nil {
		return err
	}
	return d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := deploymentMarkerOf(node)
		if err != nil {
			return nil, err
		}
		if current.claim() != d.marker.Claim || node.State != before.State {
			return nil, d.lostRaceError()
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: rivalKeys})
		return patch, err
	})
}

// removeMisplacedMarker takes our marker off a system that someone else deployed, where the
// next apply would take it for proof of its own success.
func (d *deployAttempt) removeMisplacedMarker(ctx context.Context) error {
	misleads := func(node *ironic.Node) bool {
		marker, _ := deploymentMarkerOf(node) // A damaged one is not ours.
		return marker.claim() == d.marker.Claim && node.State.Deployed()
	}
	if err := d.reread(ctx); err != nil || !misleads(d.node) {
		return err
	}
	// Ironic takes no patch during a deploy.
	if err := d.reach(ctx, Settle); err != nil {
		return err
	}
	if err := d.reread(ctx); err != nil {
		return err
	}
	return d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if misleads(node) {
			err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: []string{MarkerKey}})
		}
		return patch, err
	})
}

// A deployment that is renamed onto another alias of the provider is destroyed
// and created by two processes at once. Each writes to the marker and then reads
// it, so at least one of them sees the other, and stops.

const markerPath = "/instance_info/" + MarkerKey

// announceUndeploy is the destroy's half. withdraw takes the notice back.
func (n *nodeRun) announceUndeploy(ctx context.Context) (withdraw func(), err error) {
	ours, _ := deploymentMarkerOf(n.node) // The caller has read it already.
	if ours == nil || ours.Phase != phaseDone || Next(n.status, Undeploy, "").Verb != ironic.VerbUndeploy || n.status.State != ironic.Active {
		return func() {}, nil
	}
	if err := n.pass(Undeploy, ironic.VerbUndeploy); err != nil {
		return func() {}, err
	}
	set := func(ctx context.Context, undeploying bool) error {
		return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			current, err := deploymentMarkerOf(node)
			if current != nil && current.Undeploying != undeploying && node.State == ironic.Active {
				patch.Add(markerPath+"/undeploying", undeploying)
			}
			return patch, err
		})
	}
	withdraw = func() {
		ctx, cancel := withGraceAfterCancel(ctx)
		defer cancel()
		if n.reread(ctx) == nil {
			_ = set(ctx, false) // Left set, it only makes a takeover ask for an import.
		}
	}
	if err := set(ctx, true); err != nil {
		return withdraw, err
	}
	if current, err := deploymentMarkerOf(n.node); err != nil || !heldBy(ours.Claim, current, n.node) {
		return withdraw, cmp.Or(err, notOurs(n.node))
	}
	return withdraw, nil
}

// takeOver is the create's half: it claims a finished deployment of the same content.
func (d *deployAttempt) takeOver(ctx context.Context, earlier *deploymentMarker) error {
	check := func(node *ironic.Node, claims ...string) error {
		current, err := deploymentMarkerOf(node)
		switch {
		case err != nil:
			return err
		case current == nil || current.Undeploying || node.State != ironic.Active:
			return fmt.Errorf("node %s was not taken over, because another resource has begun to undeploy it. "+
				"If this resource was renamed, it needed a moved block. If the host still runs, import it", node.Label())
		case !slices.Contains(claims, current.Claim):
			return notOurs(node)
		default:
			return nil
		}
	}
	err := d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if d.Protected != nil {
			patch.Field(node.Fields, "protected", *d.Protected)
		}
		patch.Add(markerPath+"/claim", d.marker.Claim)
		return patch, check(node, earlier.Claim, d.marker.Claim)
	})
	if err != nil {
		return err
	}
	if err := errors.Join(pause(ctx, rivalWindow), d.reread(ctx)); err != nil {
		return err
	}
	d.takenOver = true
	return check(d.node, d.marker.Claim)
}
