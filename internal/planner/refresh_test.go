package planner

import (
	"net/http"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

func TestHostThatIronicHasLostStaysInState(t *testing.T) {
	// Each of these says what has become of node spare, and returns when state saw it run.
	past, future := time.Now().Add(-time.Hour).Format(time.RFC3339), time.Now().Add(time.Hour).Format(time.RFC3339)
	remove := func(w *world) { w.ironic.Call(http.MethodDelete, "/v1/nodes/spare", nil) }
	undeployed := func(*world) string { return past }
	restored := func(*world) string { return future }
	deleted := func(w *world) string { remove(w); return future }
	emptied := func(w *world) string { w.ironic.LoseDatabase(); return past }
	refilled := func(w *world) string { remove(w); return past }

	// outcome is "gone" for a resource that leaves state, and otherwise its Loss.
	outcome := func(gone bool, lost plan.Loss) string {
		if gone {
			return "gone"
		}
		return string(lost)
	}
	for name, c := range map[string]struct {
		event            func(*world) string
		onLostHost       plan.OnLostHost
		deployment, node string
	}{
		"undeployed by hand":                {undeployed, "", "gone", ""},
		"undeployed by hand, adopt":         {undeployed, plan.LostAdopt, "gone", ""},
		"deleted, and older nodes remain":   {deleted, "", "deleted", "deleted"},
		"deleted, redeploy":                 {deleted, plan.LostRedeploy, "gone", "gone"},
		"deleted, adopt":                    {deleted, plan.LostAdopt, "recoverable", "recoverable"},
		"an empty database":                 {emptied, "", "unexplained", "unexplained"},
		"an empty database, adopt":          {emptied, plan.LostAdopt, "recoverable", "recoverable"},
		"an empty database, redeploy":       {emptied, plan.LostRedeploy, "gone", "gone"},
		"a database with only newer nodes":  {refilled, "", "unexplained", "unexplained"},
		"a backup from before the deploy":   {restored, "", "unexplained", "unexplained"},
		"a backup from before it, adopt":    {restored, plan.LostAdopt, "recoverable", "recoverable"},
		"a backup from before it, redeploy": {restored, plan.LostRedeploy, "gone", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p, have, enrolled := w.run(), w.deployed("spare"), w.enrolled("spare")
			p.Policy.OnLostHost, have.DeployedAt = c.onLostHost, c.event(w)
			enrolled.State, enrolled.SeenAt = ironic.Active, have.DeployedAt

			node, err := p.RefreshNode(t.Context(), enrolled)
			if got := outcome(node.Gone, node.Notes.Lost); got != c.node || err != nil {
				t.Errorf("the node is %q, want %q: %v", got, c.node, err)
			}
			deployment, err := p.RefreshDeployment(t.Context(), have)
			if got := outcome(deployment.Gone, deployment.Notes.Lost); got != c.deployment || err != nil {
				t.Errorf("the deployment is %q, want %q: %v", got, c.deployment, err)
			}
		})
	}
}

func TestLostNodeIsRefusedIfEnrollingItAgainWouldBootIt(t *testing.T) {
	w := newWorld(t)
	w.ironic.LoseDatabase()
	for name, c := range map[string]struct {
		lifecycle plan.Lifecycle
		want      plan.Loss
	}{
		"only enrolled":  {},
		"made available": {plan.Lifecycle{Available: true}, plan.Unexplained},
		"inspected":      {plan.Lifecycle{Inspect: true}, plan.Unexplained},
	} {
		// The state of a node can be older than its deployment.
		have := w.enrolled("a")
		have.Lifecycle, have.State = c.lifecycle, ironic.Available
		if got, err := w.run().RefreshNode(t.Context(), have); got.Notes.Lost != c.want || got.Gone != (c.want == "") || err != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
