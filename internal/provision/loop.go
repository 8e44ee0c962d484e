package provision

import (
	"context"
	"errors"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Reach runs the table until the goal is met.
func (h *Host) Reach(ctx context.Context, goal Goal) error {
	return h.ReachWith(ctx, goal, ironic.Transition{Verb: GoalVerbs[goal]})
}

// ReachWith is Reach for a goal whose own verb carries steps or a config drive.
func (h *Host) ReachWith(ctx context.Context, goal Goal, final ironic.Transition) error {
	return h.ReachAfter(ctx, goal, final, "")
}

// ReachAfter is ReachWith for work that Ironic is doing already. last is its verb, which this run then treats as its own.
func (h *Host) ReachAfter(ctx context.Context, goal Goal, final ironic.Transition, last ironic.Verb) error {
	watch := h.Client.Watch(h.Node.UUID)
	defer watch.Close()

	began := h.Status.StateChangedAt
	for {
		step := Next(h.Status, goal, last)
		var err error
		switch step.Kind {
		case Done:
			if last != "" {
				h.endFastTrack(ctx)
			}
			return nil
		case Refuse:
			return h.StepError(goal, step)
		case Failed:
			h.Status.LastError = final.Scrub(h.Status.LastError)
			failure := h.failure(goal, step)
			failure.History = h.earlierErrors(ctx, final.Scrub)
			failure.AgentLog = h.agentLog(ctx, began, final.Scrub)
			return failure
		case EndMaintenance:
			err = h.EndMaintenance(ctx)
		case Send:
			transition := final
			began = h.Status.StateChangedAt
			if step.Verb != final.Verb {
				transition = ironic.Transition{Verb: step.Verb}
			}
			if err = h.send(ctx, goal, transition); err == nil {
				last = step.Verb
				watch.Quicken()
				err = h.poll(ctx, watch)
			} else if errors.Is(err, errMoved) {
				err = h.Reread(ctx)
			}
		case Wait:
			last = Observed(h.Status, goal, last)
			err = h.poll(ctx, watch)
		}
		if err != nil {
			return h.Stopped(ctx, goal, err)
		}
	}
}

var errMoved = errors.New("the node moved before the request arrived")

func (h *Host) send(ctx context.Context, goal Goal, transition ironic.Transition) error {
	if h.boots(transition.Verb) && h.Pass(goal, transition.Verb) == nil {
		if err := h.AwaitBootFiles(ctx); err != nil {
			return err
		}
	}
	started, err := h.transition(ctx, goal, transition)
	switch {
	case err != nil || started:
		return err
	case goal == Deploy || goal == Rebuild || goal == Undeploy:
		// What runs on the host now is not what was checked before.
		if err := h.Reread(ctx); err != nil {
			return err
		}
		if goal != Undeploy || h.Status.State == ironic.Active || h.Status.State == ironic.Deploying {
			return h.StepError(goal, Refusal(ReasonLostRace))
		}
	}
	return errMoved
}

func (h *Host) poll(ctx context.Context, watch *ironic.Watch) error {
	status, err := watch.Next(ctx)
	if err != nil {
		return err
	}
	if status.State != h.Status.State {
		h.Client.Logf(ctx, "%s is %q", h.Node.Label(), status.State)
		h.Tell("is %q", status.State)
	}
	h.Status = status
	return nil
}

// boots reports whether a verb that prepares a node starts the agent.
func (h *Host) boots(verb ironic.Verb) bool {
	return verb == ironic.VerbInspect || verb == ironic.VerbClean || (verb == ironic.VerbProvide && !plan.SkipsCleaning(h.Node))
}

// AwaitBootFiles waits until the host's agent and the given images are served.
func (h *Host) AwaitBootFiles(ctx context.Context, images ...string) error {
	return h.Run.AwaitServed(ctx, append(images, plan.AgentURLs(h.Node)...)...)
}

// Stopped says what was going on when err ended the wait.
func (h *Host) Stopped(ctx context.Context, goal Goal, err error) error {
	var explained *StepError
	if errors.As(err, &explained) {
		return err
	}
	stopped := &StoppedError{Host: h.Node.Label(), Goal: goal, State: h.Status.State, Err: err, TimedOut: errors.Is(ctx.Err(), context.DeadlineExceeded)}
	if stopped.TimedOut {
		lastLook, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if h.Reread(lastLook) == nil {
			stopped.State, stopped.Step = h.Status.State, h.Node.CurrentStep()
		}
	}
	return stopped
}
