// Package operation carries out Terraform's actions on a node, whoever manages it.
package operation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Request is what an action asks for.
type Request struct {
	plan.Operation
	DisableRamdisk bool
	Password       string
	Permit         plan.Permit
	// Timeout bounds the work. The wait for a turn has its own.
	Timeout time.Duration
	// Progress is called on the caller's goroutine.
	Progress func(string)
}

var (
	operationGoals = map[ironic.Verb]provision.Goal{
		ironic.VerbInspect: provision.Inspect, ironic.VerbClean: provision.Clean, ironic.VerbService: provision.Service, ironic.VerbRescue: provision.Rescue, ironic.VerbUnrescue: provision.Unrescue,
	}
	// idleStates lead to "manageable" with no cleaning. In "adopt failed" the host may be running.
	idleStates = []ironic.State{ironic.Manageable, ironic.Available, ironic.Enroll, ironic.InspectFailed, ironic.CleanFailed}
)

// Do carries out an action on a node, by UUID or name.
func Do(ctx context.Context, run *provision.Run, id string, request Request) error {
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	transition, err := transitionFor(limited, run, request)
	if err != nil {
		return err
	}
	node, err := run.Client.Nodes().Get(limited, id)
	if err != nil {
		return err
	}
	h, goal := run.Permitted(node, request.Permit), operationGoals[request.Verb]
	h.Progress = request.Progress
	running, err := runningWork(h, goal, transition)
	if err == nil && running == "" {
		if err = h.CheckSteps(limited, goal, transition, request.Steps); err == nil {
			err = h.CheckOwnSteps(limited, goal, request.Steps)
		}
	}
	switch {
	case err != nil:
		return err
	case goal == provision.Inspect || goal == provision.Clean:
		err = h.ReachAfter(limited, goal, transition, running)
	default:
		err = inTurn(ctx, h, request, provision.Turn{
			Reason: cmp.Or(plan.ReasonOf(request.Verb), marker.ToReboot), Begun: running != "" || goal == provision.Unrescue, Timeout: request.Timeout,
			Verbs: func(ctx context.Context) error { return h.KeepingSystem(ctx, goal, transition, running) },
		})
	}
	if err == nil {
		h.Tell("is now %q", h.Status.State)
	}
	return err
}

func inTurn(ctx context.Context, h *provision.Host, request Request, turn provision.Turn) (err error) {
	if turn.Party, err = h.Outside(request.SkipHooks); err != nil {
		return err
	}
	return h.TakeTurn(ctx, turn)
}

// transitionFor reads a runbook's steps, so that the gate can judge them.
func transitionFor(ctx context.Context, run *provision.Run, operation Request) (ironic.Transition, error) {
	transition := ironic.Transition{
		Verb: operation.Verb, Steps: plan.StepDocuments(operation.Steps), DisableRamdisk: operation.DisableRamdisk, RescuePassword: operation.Password,
	}
	if operation.Runbook == "" {
		return transition, nil
	}
	runbook, err := run.Client.Runbooks().Get(ctx, operation.Runbook)
	if err == nil {
		transition.Runbook, transition.Steps = runbook.UUID, runbook.Steps()
	}
	return transition, err
}

// runningWork returns the verb if Ironic is already doing what the action asks for. It refuses a node that is busy with anything else.
func runningWork(h *provision.Host, goal provision.Goal, transition ironic.Transition) (ironic.Verb, error) {
	progress, err := plan.ProgressOf(h.Node, "")
	switch running, isIdleWork := h.Status.Running(), goal == provision.Inspect || goal == provision.Clean; {
	case err != nil:
		return "", err
	case running == transition.Verb && sameSteps(h.Node.StepsUnderWay(running), transition.Steps):
		h.Tell("is %q already, from an earlier request, so nothing is sent again", h.Status.State)
		return running, nil
	case running != "":
		return "", h.StepError(goal, provision.Refusal("Ironic is busy with other work on it%s. Try again once that has ended", inStep(h.Node)))
	case goal == provision.Service && h.Node.Protected && plan.DiskWriters(plan.StepsOf(transition.Steps)) != "":
		return "", h.StepError(goal, provision.Refusal("%s", plan.ProtectedFromSteps(plan.StepsOf(transition.Steps))))
	case isIdleWork && progress.Recovery != "":
		return "", h.StepError(goal, provision.Refusal("Ironic had lost it, and it may be running. Finish its recovery first"))
	case isIdleWork && h.Status.State.Deployed():
		return "", h.StepError(goal, provision.Refusal("%s. Destroy its deployment first", provision.NeedsState(idleStates[:2]).Reason))
	case isIdleWork && !slices.Contains(idleStates, h.Status.State):
		return "", h.StepError(goal, provision.NeedsState(idleStates[:2]))
	default:
		return "", nil
	}
}

func inStep(node *ironic.Node) string {
	if step := node.CurrentStep(); step != "" {
		return ", in step " + step
	}
	return ""
}

// sameSteps leaves out the conductor's own steps, which some Ironics drop from the list that they show.
func sameSteps(shown, wanted []ironic.Document) bool {
	named := func(documents []ironic.Document) []hardware.Step {
		return slices.DeleteFunc(plan.StepsOf(documents), hardware.Step.IsReserved)
	}
	return slices.EqualFunc(named(shown), named(wanted), func(shown, wanted hardware.Step) bool {
		return shown.String() == wanted.String() && (len(shown.Args)+len(wanted.Args) == 0 || ironic.Matches(shown.Args, wanted.Args))
	})
}
