package provision

import (
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Operation is an action's request, other than for power.
type Operation struct {
	plan.Operation
	DisableRamdisk bool
	Password       string
	Permit         plan.Permit
	// Progress is called on the caller's goroutine.
	Progress func(string)
}

var (
	operationGoals = map[ironic.Verb]Goal{
		ironic.VerbInspect: Inspect, ironic.VerbClean: Clean, ironic.VerbService: Service, ironic.VerbRescue: Rescue, ironic.VerbUnrescue: Unrescue,
	}
	// idleStates lead to "manageable" with no cleaning. In "adopt failed" the host may be running.
	idleStates = []ironic.State{ironic.Manageable, ironic.Available, ironic.Enroll, ironic.InspectFailed, ironic.CleanFailed}
)

// Operate carries out an action on a node, by UUID or name, whoever manages it.
func (p *Provisioner) Operate(ctx context.Context, id string, operation Operation) error {
	transition, err := p.transitionFor(ctx, operation)
	if err != nil {
		return err
	}
	node, err := p.Client.Nodes().Get(ctx, id)
	if err != nil {
		return err
	}
	n, goal := p.permitted(node, operation.Permit), operationGoals[operation.Verb]
	n.progress = operation.Progress
	running, err := n.runningWork(goal, transition)
	if err == nil && running == "" {
		err = n.checkSteps(ctx, goal, transition, operation.Steps)
	}
	if err != nil {
		return err
	}
	work := func() error { return n.keepingSystem(ctx, goal, transition, running) }
	switch goal {
	case Rescue:
		err = n.asMember(ctx, operation.Verb, rollout.Down, work)
	case Service, Unrescue:
		err = n.asMember(ctx, operation.Verb, rollout.Up, work)
	default:
		err = n.reachAfter(ctx, goal, transition, running)
	}
	if err == nil {
		n.tell("is now %q", n.status.State)
	}
	return err
}

// transitionFor reads a runbook's steps, so that the gate can judge them.
func (p *Provisioner) transitionFor(ctx context.Context, operation Operation) (ironic.Transition, error) {
	transition := ironic.Transition{
		Verb: operation.Verb, Steps: plan.StepDocuments(operation.Steps), DisableRamdisk: operation.DisableRamdisk, RescuePassword: operation.Password,
	}
	if operation.Runbook == "" {
		return transition, nil
	}
	runbook, err := p.Client.Runbooks().Get(ctx, operation.Runbook)
	if err == nil {
		transition.Runbook, transition.Steps = runbook.UUID, runbook.Steps()
	}
	return transition, err
}

// runningWork returns the verb if Ironic is already doing what the action asks for. It refuses a node that is busy with anything else.
func (n *nodeRun) runningWork(goal Goal, transition ironic.Transition) (ironic.Verb, error) {
	progress, err := plan.ProgressOf(n.node, "")
	switch running, isIdleWork := n.status.Running(), goal == Inspect || goal == Clean; {
	case err != nil:
		return "", err
	case running == transition.Verb && sameSteps(n.node.StepsUnderWay(running), transition.Steps):
		n.tell("is %q already, from an earlier request, so nothing is sent again", n.status.State)
		return running, nil
	case running != "":
		return "", n.stepError(goal, refuse("Ironic is busy with other work on it%s. Try again once that has ended", inStep(n.node)))
	case isIdleWork && progress.Recovery != "":
		return "", n.stepError(goal, refuse("Ironic had lost it, and it may be running. Finish its recovery first"))
	case isIdleWork && n.status.State.Deployed():
		return "", n.stepError(goal, refuse("%s. Destroy its deployment first", needsState(idleStates[:2]).Reason))
	case isIdleWork && !slices.Contains(idleStates, n.status.State):
		return "", n.stepError(goal, needsState(idleStates[:2]))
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

// checkSteps finds what Ironic would refuse, or fail only after a reboot. given is nil for a runbook.
func (n *nodeRun) checkSteps(ctx context.Context, goal Goal, transition ironic.Transition, given []hardware.Step) error {
	if step := Next(n.status, goal, ""); step.Action == Refuse {
		return n.stepError(goal, step)
	}
	if err := n.passSteps(goal, transition); err != nil {
		return err
	}
	if err := n.Client.Supports(ctx, transition); err != nil {
		return err
	}
	needed := plan.StepsOf(transition.Steps)
	if goal == Rescue || goal == Inspect {
		needed = []hardware.Step{{Interface: string(transition.Verb)}}
	}
	for _, step := range needed {
		if !step.IsReserved() && n.node.Interface(step.Interface) == "no-"+step.Interface {
			return n.stepError(goal, refuse("its %[1]s_interface is \"no-%[1]s\". Give it one that its driver and this Ironic offer", step.Interface))
		}
	}
	urls := hardware.FirmwareURLs(given)
	if goal == Service {
		urls = append(urls, plan.AgentURLs(n.node)...)
	}
	if n.CheckServed == nil || len(urls) == 0 {
		return nil
	}
	if err := n.CheckServed(ctx, urls...); err != nil {
		return n.stepError(goal, refuse("it was left as it is, because %v", err))
	}
	return nil
}

// keepingSystem is reachAfter for work that changes a deployed node's state, but not its system.
func (n *nodeRun) keepingSystem(ctx context.Context, goal Goal, transition ironic.Transition, running ironic.Verb) error {
	if mark, _ := marker.OfDeployment(n.node); running == "" && mark != nil && mark.Phase == marker.Rebuilding && !(mark.Phase == marker.Rebuilding && mark.Stage(n.node) == marker.Begun) {
		err := n.update(ctx, func(*ironic.Node) (patch ironic.Patch, _ error) {
			patch.Add(marker.DeploymentPath+"/unsent", true)
			return patch, nil
		})
		if err != nil {
			return err
		}
	}
	before := n.status.StateChangedAt
	err := n.reachAfter(ctx, goal, transition, running)
	if err == nil && n.status.StateChangedAt != before {
		n.sameSystem.Store(moment{n.node.UUID, n.status.StateChangedAt}, before)
	}
	if err == nil && goal == Service {
		n.endFastTrack(ctx)
	}
	return err
}
