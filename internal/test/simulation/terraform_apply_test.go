package simulation

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// errTakeoverUnseen is the one inconsistency that the guide admits: Ironic did not answer one of the two plans of a create.
var errTakeoverUnseen = errors.New("only one of plan and apply saw that the host runs")

// terraformApply is one run of "terraform apply". It saves each result to the plan's state, unless the process has died.
type terraformApply struct {
	terraformPlan
	plugin *plugin
	isDead func() bool
}

// run builds the graph of Terraform's DestroyEdgeTransformer and CBDEdgeTransformer, and walks it.
func (a terraformApply) run(ctx context.Context, graph walker) error {
	var vertices []*vertex
	add := func(work func() error) *vertex {
		vertices = append(vertices, &vertex{work: work})
		return vertices[len(vertices)-1]
	}
	destroys, writes := map[address]*vertex{}, map[address]*vertex{}
	for _, change := range a.changes {
		old := change.at
		if change.destroys && change.writes && a.config.createBeforeDestroy {
			old = a.refreshed.unusedDeposed(old)
		}
		if change.destroys {
			destroys[change.at] = add(func() error { return a.destroy(ctx, old, change.planned.private) })
		}
		if change.writes {
			writes[change.at] = add(func() error { return a.write(ctx, change, old) })
		}
	}
	var upstream *vertex
	if a.refreshed.upstream != a.config.upstream {
		upstream = add(func() error { a.refreshed.upstream = a.config.upstream; return nil })
	}

	inOrder := func(first, second *vertex) {
		if first != nil && second != nil {
			second.waitsFor = append(second.waitsFor, first)
		}
	}
	destroyAndWrite := func(destroy, write *vertex) {
		if a.config.createBeforeDestroy {
			inOrder(write, destroy)
		} else {
			inOrder(destroy, write)
		}
	}
	for _, change := range a.changes {
		at := change.at
		destroyAndWrite(destroys[at], writes[at.sibling(at.resource)])
		if at.resource == deploymentType {
			destroyAndWrite(destroys[at], upstream)
			inOrder(upstream, writes[at])
		}
		for _, other := range a.changes {
			if a.config.dependsOn(at, other.at) {
				inOrder(writes[other.at], writes[at])
				inOrder(destroys[at], destroys[other.at])
				destroyAndWrite(destroys[at], writes[other.at])
				destroyAndWrite(destroys[other.at], writes[at])
			}
		}
	}
	return graph.walk(ctx, vertices)
}

// destroy passes the private state that was planned, which for a replacement is that of its create.
// A deposed object is the exception: Terraform plans its destroy again, like that of one that has left the configuration.
func (a terraformApply) destroy(ctx context.Context, at address, private []byte) error {
	prior, planned := a.refreshed.get(at), instance{value: at.null(), private: private}
	if at.deposed > 0 {
		var err error
		if planned, _, err = a.plugin.plan(ctx, at, prior, at.null()); err != nil {
			return err
		}
	}
	saved, err := a.plugin.apply(ctx, at, prior, planned, at.null())
	if a.isDead() {
		return context.Canceled
	}
	a.refreshed.put(at, saved)
	return err
}

// write plans a create or an update again, and applies that. old is where the present object is to be kept.
func (a terraformApply) write(ctx context.Context, c *resourceChange, old address) error {
	state := a.refreshed
	prior := state.get(c.at)
	if old != c.at {
		prior = instance{value: c.at.null()}
	}
	config := c.config(func(at address) tftypes.Value { return state.get(at).value }, nil)
	planned, replace, err := a.plugin.plan(ctx, c.at, prior, config)
	switch {
	case err != nil:
	case ctx.Err() != nil: // A plan that was cut short proves nothing.
		err = ctx.Err()
	case replace:
		err = fmt.Errorf("%w: the update of %v became a replacement", errInconsistent, c.at)
	default:
		err = keepsPromises(c.planned.value, planned.value)
	}
	if errors.Is(err, errInconsistent) && prior.value.IsNull() && (c.shown("disk_action") == "none" || shownIn(planned, "disk_action") == "none") {
		return errTakeoverUnseen
	}
	if err != nil || planned.value.Equal(prior.value) {
		return err
	}

	saved, err := a.plugin.apply(ctx, c.at, prior, planned, config)
	switch {
	case a.isDead():
		return context.Canceled
	case old == c.at:
	case saved.value.IsNull(): // Terraform puts the deposed object back.
		return err
	default:
		state.put(old, state.get(c.at))
	}
	state.put(c.at, saved)
	return err
}
