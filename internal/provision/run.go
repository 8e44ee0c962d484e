// Package provision takes nodes to goals. A pure table gives the next step for
// each state, one loop runs it, and markers in Ironic let a later run find and
// finish what an earlier one began.
package provision

import (
	"context"
	"errors"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Provisioner does the work of one Terraform run.
type Provisioner struct {
	Client *ironic.Client
	// AwaitServed, if set, gets the URLs that a host is about to boot from,
	// and returns once those that it cares about are served.
	AwaitServed func(ctx context.Context, urls ...string) error

	locks locks
}

// journey is one node's way through one or more goals.
type journey struct {
	*Provisioner
	// node is the last full reading. Only status is kept current.
	node   *ironic.Node
	status ironic.Status
}

func (p *Provisioner) journey(node *ironic.Node) *journey {
	return &journey{Provisioner: p, node: node, status: node.Status}
}

func (j *journey) see(node *ironic.Node, err error) error {
	if err == nil {
		j.node, j.status = node, node.Status
	}
	return err
}

func (j *journey) reread(ctx context.Context) error {
	return j.see(j.Client.Nodes().Get(ctx, j.node.UUID))
}

// rereadIfMoved renews the full reading if the node has changed state since.
func (j *journey) rereadIfMoved(ctx context.Context) error {
	if j.status == j.node.Status {
		return nil
	}
	return j.reread(ctx)
}

func (j *journey) update(ctx context.Context, diff func(*ironic.Node) (ironic.Patch, error)) error {
	before := j.node
	node, err := j.Client.Nodes().Update(ctx, before, diff)
	if node == before {
		return err // Nothing was read, so status stays the newer of the two.
	}
	return j.see(node, err)
}

// reach runs the table until the goal is met.
func (j *journey) reach(ctx context.Context, goal Goal) error {
	return j.reachWith(ctx, goal, ironic.Transition{Verb: goalVerbs[goal]})
}

// reachWith is reach for a goal whose own verb carries steps or a config drive.
func (j *journey) reachWith(ctx context.Context, goal Goal, final ironic.Transition) error {
	watch := j.Client.Watch(j.node.UUID)
	defer watch.Close()

	var last ironic.Verb
	for {
		step := Next(j.status, goal, last)
		var err error
		switch step.Action {
		case Done:
			return nil
		case Failed, Refuse:
			return j.stepError(goal, step)
		case EndMaintenance:
			if err = j.Client.EndMaintenance(ctx, j.node.UUID); err == nil {
				err = j.reread(ctx)
			}
		case Send:
			transition := final
			if step.Verb != final.Verb {
				transition = ironic.Transition{Verb: step.Verb}
			}
			if err = j.send(ctx, goal, transition); err == nil {
				last = step.Verb
				watch.Quicken()
				err = j.poll(ctx, watch)
			} else if errors.Is(err, errMoved) {
				err = j.reread(ctx)
			}
		case Wait:
			last = Observed(j.status, goal, last)
			err = j.poll(ctx, watch)
		}
		if err != nil {
			return j.stopped(ctx, goal, err)
		}
	}
}

var errMoved = errors.New("the node moved before the request arrived")

func (j *journey) send(ctx context.Context, goal Goal, transition ironic.Transition) error {
	if j.boots(transition.Verb) {
		if err := j.awaitBootFiles(ctx); err != nil {
			return err
		}
	}
	j.Client.Logf(ctx, "node %s is %q: sending %q", j.node.Label(), j.status.State, transition.Verb)
	started, err := j.Client.Transition(ctx, j.node.UUID, j.status, transition)
	switch {
	case err != nil || started:
		return err
	case goal == Deploy || goal == Rebuild || goal == Undeploy:
		// What runs on the host now is not what was checked before.
		if err := j.reread(ctx); err != nil {
			return err
		}
		if goal != Undeploy || j.status.State == ironic.Active || j.status.State == ironic.Deploying {
			return j.stepError(goal, refuse(reasonOutrun))
		}
	}
	return errMoved
}

func (j *journey) poll(ctx context.Context, watch *ironic.Watch) error {
	status, err := watch.Next(ctx)
	if err != nil {
		return err
	}
	if status.State != j.status.State {
		j.Client.Logf(ctx, "node %s is %q", j.node.Label(), status.State)
	}
	j.status = status
	return nil
}

// boots reports whether a verb that prepares a node starts the agent.
func (j *journey) boots(verb ironic.Verb) bool {
	cleans := j.node.AutomatedClean == nil || *j.node.AutomatedClean
	return verb == ironic.VerbInspect || verb == ironic.VerbClean || (verb == ironic.VerbProvide && cleans)
}

func (j *journey) awaitBootFiles(ctx context.Context, images ...string) error {
	if j.AwaitServed == nil {
		return nil
	}
	info := j.node.DriverInfo()
	return j.AwaitServed(ctx, append(images, info.Text("deploy_kernel"), info.Text("deploy_ramdisk"))...)
}

// stopped says what was going on when err ended the wait.
func (j *journey) stopped(ctx context.Context, goal Goal, err error) error {
	var explained *StepError
	if errors.As(err, &explained) {
		return err
	}
	stopped := &StoppedError{Host: j.node.Label(), Goal: goal, State: j.status.State, Err: err, TimedOut: errors.Is(ctx.Err(), context.DeadlineExceeded)}
	if stopped.TimedOut {
		lastLook, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if j.reread(lastLook) == nil {
			stopped.State, stopped.Step = j.status.State, currentStep(j.node)
		}
	}
	return stopped
}

func currentStep(node *ironic.Node) string {
	for _, field := range []string{"deploy_step", "clean_step"} {
		if step := node.Fields.Object(field); len(step) > 0 {
			return step.Text("interface") + "." + step.Text("step")
		}
	}
	return ""
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
