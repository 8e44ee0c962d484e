package deployment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// rivalWindow is how long a rival's write may trail its last look at the node.
const rivalWindow = 500 * time.Millisecond

var errLostRace = errors.New("someone else began to use it at the same moment")

func (d *attempt) lostRaceError() error {
	return fmt.Errorf("node %s was not deployed by this run: %w", d.Node.Label(), errLostRace)
}

func lostRace(err error) bool {
	var refusal *provision.StepError
	return errors.Is(err, errLostRace) || (errors.As(err, &refusal) && refusal.Reason == provision.ReasonLostRace)
}

// awaitRivalWrites decides between runs that want the same allocated node.
// Setting instance_uuid decides other races, but an allocation already holds
// that field. So each run writes its marker and waits a moment. The run whose
// marker is still there goes on, and removes the keys that the others wrote.
func (d *attempt) awaitRivalWrites(ctx context.Context, before *ironic.Node) error {
	var rivalKeys []string
	for key := range d.Node.InstanceInfo() {
		if key != marker.Key && before.InstanceInfo()[key] == nil && provision.WithSecureBoot(d.Node, d.InstanceInfo)[key] == nil {
			rivalKeys = append(rivalKeys, key)
		}
	}
	if err := web.Sleep(ctx, rivalWindow); err != nil {
		return err
	}
	if err := d.Reread(ctx); err != nil {
		return err
	}
	return d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := marker.OfDeployment(node)
		if err != nil {
			return nil, err
		}
		if current.Owner() != d.mark.Claim || node.State != before.State {
			return nil, d.lostRaceError()
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: rivalKeys})
		return patch, err
	})
}

// removeMisplacedMarker takes our marker off a system that someone else deployed, where the
// next apply would take it for proof of its own success.
func (d *attempt) removeMisplacedMarker(ctx context.Context) error {
	misleads := func(node *ironic.Node) bool {
		mark, _ := marker.OfDeployment(node) // A damaged one is not ours.
		return mark.Owner() == d.mark.Claim && node.State.Deployed()
	}
	if err := d.Reread(ctx); err != nil || !misleads(d.Node) {
		return err
	}
	// Ironic takes no patch during a deploy.
	if err := d.Reach(ctx, provision.Settle); err != nil {
		return err
	}
	if err := d.Reread(ctx); err != nil {
		return err
	}
	return d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if misleads(node) {
			err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: []string{marker.Key}})
		}
		return patch, err
	})
}
