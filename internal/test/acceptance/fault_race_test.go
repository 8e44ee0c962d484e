package acceptance_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// contest is two configurations that want different systems on one host.
type contest struct {
	ironic *testbed.Ironic
	images *testbed.Images
	host   string
	rivals [2]*testbed.Workspace
}

func newContest(t *testing.T, allocated bool) contest {
	t.Helper()
	c := contest{ironic: testbed.New(t), images: emptyCache(t)}
	class := c.ironic.Name("class")
	config := providerBlock(c.ironic) + allocatableNodes(class, 1)
	if allocated {
		config += allocationBlock(class, "depends_on = [ironic_node.pool]")
	}
	apply(workspace(t, config))
	c.host = c.ironic.Node(class + "-0").Text("uuid")
	for n := range c.rivals {
		c.rivals[n] = workspace(t, providerBlock(c.ironic)+
			block(`resource "ironic_deployment" "host"`, text("node_uuid", c.host), ownImage(c.images, fmt.Sprintf("%d.qcow2", n))))
	}
	return c
}

// holdUp stops the next request of a kind until release is called.
func (c contest) holdUp(t *testing.T, fault testbed.Fault) (held func() bool, release func()) {
	t.Helper()
	arrived, released := make(chan struct{}, 1), make(chan struct{})
	fault.Times, fault.Before = 1, func() {
		arrived <- struct{}{}
		select {
		case <-released:
		case <-t.Context().Done():
		}
	}
	c.ironic.Inject(fault)
	return func() bool { return len(arrived) > 0 }, sync.OnceFunc(func() { close(released) })
}

func TestFaultTwoRunsThatStageTogetherHaveOneWinner(t *testing.T) {
	t.Parallel()
	for label, allocated := range map[string]bool{"free": false, "allocated": true} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			c := newContest(t, allocated)
			// Both have seen a free host before either writes to it.
			held, release := c.holdUp(t, testbed.Fault{Method: http.MethodPatch})
			c.ironic.Inject(testbed.Fault{Method: http.MethodPatch, Times: 1, After: release})
			runs := [2]*runningApply{startApply(t, c.rivals[0])}
			runs[0].waitsUntil("it stages", held)
			runs[1] = startApply(t, c.rivals[1])

			winner := 0
			if <-runs[0].ended; runs[0].err != nil {
				winner = 1
			}
			if <-runs[winner].ended; allocated && runs[winner].err != nil {
				// A write that takes very long spoils both runs. Neither may call that a success.
				for _, rival := range c.rivals {
					mentions(t, applyFails(t, rival), "already runs")
				}
				return
			}
			runs[winner].succeeds()
			mentions(t, runs[1-winner].fails(), "at the same moment")
			mentions(t, applyFails(t, c.rivals[1-winner]), "already runs")
			holds(t, c.ironic.Node(c.host), fields{"instance_info.image_source": fmt.Sprintf("%s/%d.qcow2", c.images.URL, winner)})
			receivedVerbs(t, c.ironic, c.host, plainVerbs...)
			plansNothing(t, c.rivals[winner])
		})
	}
}

func TestFaultRunThatStagesLateNeverClaimsTheOthersSystem(t *testing.T) {
	t.Parallel()
	c := newContest(t, true)
	held, release := c.holdUp(t, testbed.Fault{Method: http.MethodPatch})
	late := startApply(t, c.rivals[0])
	late.waitsUntil("it stages", held)
	apply(c.rivals[1])
	release()

	mentions(t, late.fails(), "at the same moment")
	mentions(t, applyFails(t, c.rivals[0]), "already runs")
	c.rivals[0].Run("destroy", "-auto-approve")
	receivedVerbs(t, c.ironic, c.host, plainVerbs...)
}

func TestFaultRunWhoseVerbIsLateNeverClaimsTheOthersSystem(t *testing.T) {
	t.Parallel()
	c := newContest(t, true)
	held, release := c.holdUp(t, onVerb("active"))
	late := startApply(t, c.rivals[0])
	late.waitsUntil("it deploys", held)
	c.ironic.Provision(c.host, "active")
	release()

	mentions(t, late.fails(), "at the same moment")
	mentions(t, applyFails(t, c.rivals[0]), "already runs")
	receivedVerbs(t, c.ironic, c.host, "manage", "provide")
}
