// Package provision takes nodes to goals. A pure table gives the next step for
// each state, one loop runs it, and markers in Ironic let a later run find and
// finish what an earlier one began.
package provision

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Provisioner does the work of one Terraform run.
type Provisioner struct {
	Client *ironic.Client
	// AwaitServed, if set, gets the URLs that a host is about to boot from,
	// and returns once those that it cares about are served.
	AwaitServed func(ctx context.Context, urls ...string) error
	// CheckServed, if set, fails at once for such a URL that is not served.
	CheckServed func(ctx context.Context, urls ...string) error
	Rollouts    *rollout.Coordinator

	locks  locks
	roster roster
	// turns holds the UUIDs of the members that may go down now.
	turns sync.Map
	// sameSystem maps a moment after this run serviced or rescued a host to the moment before.
	sameSystem sync.Map
}

// nodeRun takes one node through one or more goals.
type nodeRun struct {
	*Provisioner
	// node is the last full reading. Only status is kept current.
	node   *ironic.Node
	status ironic.Status
	permit plan.Permit
	// progress, if set, is told of each new state.
	progress func(string)
}

func (p *Provisioner) nodeRun(node *ironic.Node) *nodeRun {
	return &nodeRun{Provisioner: p, node: node, status: node.Status}
}

func (n *nodeRun) see(node *ironic.Node, err error) error {
	if err == nil {
		n.node, n.status = node, node.Status
	}
	return err
}

func (n *nodeRun) reread(ctx context.Context) error {
	return n.see(n.Client.Nodes().Get(ctx, n.node.UUID))
}

// rereadIfMoved renews the full reading if the node has changed state since.
func (n *nodeRun) rereadIfMoved(ctx context.Context) error {
	if n.status == n.node.Status {
		return nil
	}
	return n.reread(ctx)
}

func (n *nodeRun) update(ctx context.Context, diff func(*ironic.Node) (ironic.Patch, error)) error {
	before := n.node
	node, err := n.Client.Nodes().Update(ctx, before, diff)
	if node == before {
		return err // Nothing was read, so status stays the newer of the two.
	}
	return n.see(node, err)
}

// reach runs the table until the goal is met.
func (n *nodeRun) reach(ctx context.Context, goal Goal) error {
	return n.reachWith(ctx, goal, ironic.Transition{Verb: goalVerbs[goal]})
}

// reachWith is reach for a goal whose own verb carries steps or a config drive.
func (n *nodeRun) reachWith(ctx context.Context, goal Goal, final ironic.Transition) error {
	return n.reachAfter(ctx, goal, final, "")
}

// reachAfter is reachWith for a run that takes the verb last, which is running, for its own.
func (n *nodeRun) reachAfter(ctx context.Context, goal Goal, final ironic.Transition, last ironic.Verb) error {
	watch := n.Client.Watch(n.node.UUID)
	defer watch.Close()

	for {
		step := Next(n.status, goal, last)
		var err error
		switch step.Action {
		case Done:
			return nil
		case Refuse:
			return n.stepError(goal, step)
		case Failed:
			n.status.LastError = final.Scrub(n.status.LastError)
			failure := n.failure(goal, step)
			failure.History = n.earlierErrors(ctx, final.Scrub)
			return failure
		case EndMaintenance:
			if err = n.Client.EndMaintenance(ctx, n.node.UUID); err == nil {
				err = n.reread(ctx)
			}
		case Send:
			transition := final
			if step.Verb != final.Verb {
				transition = ironic.Transition{Verb: step.Verb}
			}
			if err = n.send(ctx, goal, transition); err == nil {
				last = step.Verb
				watch.Quicken()
				err = n.poll(ctx, watch)
			} else if errors.Is(err, errMoved) {
				err = n.reread(ctx)
			}
		case Wait:
			last = Observed(n.status, goal, last)
			err = n.poll(ctx, watch)
		}
		if err != nil {
			return n.stopped(ctx, goal, err)
		}
	}
}

var errMoved = errors.New("the node moved before the request arrived")

func (n *nodeRun) send(ctx context.Context, goal Goal, transition ironic.Transition) error {
	if n.boots(transition.Verb) && n.pass(goal, transition.Verb) == nil {
		if err := n.awaitBootFiles(ctx); err != nil {
			return err
		}
	}
	started, err := n.transition(ctx, goal, transition)
	switch {
	case err != nil || started:
		return err
	case goal == Deploy || goal == Rebuild || goal == Undeploy:
		// What runs on the host now is not what was checked before.
		if err := n.reread(ctx); err != nil {
			return err
		}
		if goal != Undeploy || n.status.State == ironic.Active || n.status.State == ironic.Deploying {
			return n.stepError(goal, refuse(reasonLostRace))
		}
	}
	return errMoved
}

func (n *nodeRun) poll(ctx context.Context, watch *ironic.Watch) error {
	status, err := watch.Next(ctx)
	if err != nil {
		return err
	}
	if status.State != n.status.State {
		n.Client.Logf(ctx, "%s is %q", n.node.Label(), status.State)
		n.tell("is %q", status.State)
	}
	n.status = status
	return nil
}

// tell reports progress, in words that complete "Host NAME …".
func (n *nodeRun) tell(format string, args ...any) {
	if n.progress != nil {
		n.progress("Host " + n.node.Label() + " " + fmt.Sprintf(format, args...))
	}
}

// boots reports whether a verb that prepares a node starts the agent.
func (n *nodeRun) boots(verb ironic.Verb) bool {
	return verb == ironic.VerbInspect || verb == ironic.VerbClean || (verb == ironic.VerbProvide && !plan.SkipsCleaning(n.node))
}

func (n *nodeRun) awaitBootFiles(ctx context.Context, images ...string) error {
	if n.AwaitServed == nil {
		return nil
	}
	return n.AwaitServed(ctx, append(images, plan.AgentURLs(n.node)...)...)
}

// stopped says what was going on when err ended the wait.
func (n *nodeRun) stopped(ctx context.Context, goal Goal, err error) error {
	var explained *StepError
	if errors.As(err, &explained) {
		return err
	}
	stopped := &StoppedError{Host: n.node.Label(), Goal: goal, State: n.status.State, Err: err, TimedOut: errors.Is(ctx.Err(), context.DeadlineExceeded)}
	if stopped.TimedOut {
		lastLook, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if n.reread(lastLook) == nil {
			stopped.State, stopped.Step = n.status.State, n.node.CurrentStep()
		}
	}
	return stopped
}
