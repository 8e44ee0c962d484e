package provision

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// rivalWindow is how long a rival's write may trail its last look at the node.
const rivalWindow = 500 * time.Millisecond

var errOutrun = errors.New("someone else began to use it at the same moment")

func (r *rollout) outrun() error {
	return fmt.Errorf("node %s was not deployed by this run: %w", r.node.Label(), errOutrun)
}

func lostRace(err error) bool {
	var refusal *StepError
	return errors.Is(err, errOutrun) || (errors.As(err, &refusal) && refusal.Reason == reasonOutrun)
}

// outlastRivals settles a race for a node whose instance_uuid is an
// allocation's, and so cannot. Of the runs that saw no marker, the last to
// write its own goes on, without the keys that the others wrote.
func (r *rollout) outlastRivals(ctx context.Context, before *ironic.Node) error {
	var rivalKeys []string
	for key := range r.node.InstanceInfo() {
		if key != MarkerKey && before.InstanceInfo()[key] == nil && r.InstanceInfo[key] == nil {
			rivalKeys = append(rivalKeys, key)
		}
	}
	if err := pause(ctx, rivalWindow); err != nil {
		return err
	}
	if err := r.reread(ctx); err != nil {
		return err
	}
	return r.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := deploymentMarkerOf(node)
		if err != nil {
			return nil, err
		}
		if current.claim() != r.marker.Claim || node.State != before.State {
			return nil, r.outrun()
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: rivalKeys})
		return patch, err
	})
}

// concede takes our marker off a system that someone else deployed, where the
// next apply would take it for proof of its own success.
func (r *rollout) concede(ctx context.Context) error {
	misleads := func(node *ironic.Node) bool {
		marker, _ := deploymentMarkerOf(node) // A damaged one is not ours.
		return marker.claim() == r.marker.Claim && node.State.Deployed()
	}
	if err := r.reread(ctx); err != nil || !misleads(r.node) {
		return err
	}
	// Ironic takes no patch during a deploy.
	if err := r.reach(ctx, Settle); err != nil {
		return err
	}
	if err := r.reread(ctx); err != nil {
		return err
	}
	return r.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if misleads(node) {
			err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: []string{MarkerKey}})
		}
		return patch, err
	})
}
