package marker

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func TestResumeRedoOrDone(t *testing.T) {
	const before, after = "monday", "tuesday"
	rebuild := Deployment{Phase: Rebuilding, Since: before}
	for name, row := range map[string]struct {
		state       ironic.State
		stamp       string
		marker      *Deployment
		same, other Verdict
	}{
		"an empty host":                  {ironic.Available, before, nil, Send, Send},
		"a deploy that was never sent":   {ironic.Available, before, &Deployment{Phase: Deploying}, Send, Send},
		"a deploy that is running":       {ironic.DeployWait, after, &Deployment{Phase: Deploying}, Resume, Redo},
		"a host that was not seen ready": {ironic.Active, after, &Deployment{Phase: Reimaging}, Resume, Redo},
		"a failed deploy":                {ironic.DeployFailed, after, &Deployment{Phase: Deploying}, Send, Send},
		"a finished deploy":              {ironic.Active, after, &Deployment{Phase: Finished}, Done, Redo},
		"someone else's system":          {ironic.Active, after, nil, Redo, Redo},
		"a failed undeploy":              {ironic.TeardownFailed, after, &Deployment{Phase: Finished}, Redo, Redo},
		"a rebuild that was sent":        {ironic.Active, after, &rebuild, Resume, Redo},
		"a rebuild that was not":         {ironic.Active, before, &rebuild, Redo, Redo},
		"not sent, and serviced since":   {ironic.Active, after, &Deployment{Phase: Rebuilding, Since: before, Unsent: true}, Redo, Redo},
		"its config drive never arrived": {ironic.Active, after, &Deployment{Phase: Rebuilding, Since: before, Drive: true}, Redo, Redo},
	} {
		stage := row.marker.Stage(&ironic.Node{Status: ironic.Status{State: row.state, StateChangedAt: row.stamp}})
		if same, other := stage.Verdict(true), stage.Verdict(false); same != row.same || other != row.other {
			t.Errorf("%s is %q: got %d for the same content and %d for other, want %d and %d", name, stage, same, other, row.same, row.other)
		}
	}
}
