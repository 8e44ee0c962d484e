package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// StepError means that Ironic failed a step, or that the node's state forbids one.
type StepError struct {
	Host  string
	Goal  Goal
	State ironic.State
	// Verb is the step that failed. It is empty if none was tried.
	Verb ironic.Verb
	// Reason is Ironic's last_error, or why no step was tried.
	Reason string
	// History has the errors that Ironic recorded before this one, newest first.
	History []string
	// AgentLog has the telling lines of the agent's log, if Ironic collected one of this step.
	AgentLog []string
}

// ReasonLostRace means that Ironic took someone else's verb in place of ours.
const ReasonLostRace = "someone else changed its state at the same moment"

// StepError describes an instruction of the kind Failed or Refuse.
func (h *Host) StepError(goal Goal, step Instruction) error { return h.failure(goal, step) }

func (h *Host) failure(goal Goal, step Instruction) *StepError {
	failure := &StepError{Host: h.Node.Label(), Goal: goal, State: h.Status.State, Verb: step.Verb, Reason: step.Reason}
	switch {
	case step.Kind != Failed:
	case h.Status.HidesLastError:
		failure.Reason = "hidden from this user by Ironic's policy; the node's owner can read it"
	default:
		failure.Reason = cmp.Or(h.Status.LastError, "Ironic gave no reason")
	}
	return failure
}

// earlierErrors returns the newest few that differ from last_error, which often holds only the failure of a clean-up.
func (h *Host) earlierErrors(ctx context.Context, scrub func(string) string) (lines []string) {
	const most = 3
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	events, _ := h.Client.HistoryOf(ctx, h.Node.UUID) // Many Ironics keep none, or do not show it.
	said := map[string]bool{h.Status.LastError: true}
	for _, event := range slices.Backward(events) {
		if text := scrub(event.Text); event.Severity == "ERROR" && !said[text] && len(lines) < most {
			said[text], lines = true, append(lines, fmt.Sprintf("%.19s: %.500s", event.CreatedAt, text))
		}
	}
	return lines
}

// agentLog leaves out a log of earlier work. began is the node's provision_updated_at from before this work, so both
// times are by Ironic's clock.
func (h *Host) agentLog(ctx context.Context, began string, scrub func(string) string) (lines []string) {
	if h.Run.AgentLog == nil {
		return nil
	}
	after, _ := time.Parse(time.RFC3339, began) // A node that has never changed its state has no earlier log.
	for _, line := range h.Run.AgentLog(ctx, h.Node.UUID, after) {
		lines = append(lines, fmt.Sprintf("%.500s", scrub(line)))
	}
	return lines
}

// stepTexts gives each step's name, and what to do when it fails.
var stepTexts = map[ironic.Verb]struct{ name, advice string }{
	ironic.VerbManage:   {"verifying the BMC (manage)", "Check the BMC's address, credentials and certificate, and that Ironic can reach it"},
	ironic.VerbInspect:  {"inspection", "Check on the host's console that it boots the agent and reaches Ironic"},
	ironic.VerbClean:    {"cleaning", "Check the steps, or the RAID, BIOS and firmware settings, and on the host's console that it boots the agent"},
	ironic.VerbProvide:  {"cleaning (provide)", "Check that the node is not retired, and on the host's console that it boots the agent"},
	ironic.VerbAdopt:    {"adoption", "Check the node's BMC settings and interfaces"},
	ironic.VerbDeploy:   {"the deploy", "Check the image and its checksum, the root device hints and the host's console"},
	ironic.VerbRebuild:  {"the rebuild", "Check the image and its checksum, the root device hints and the host's console"},
	ironic.VerbService:  {"servicing", "The host is still deployed, but may be down until a servicing succeeds. Check the steps, or the BIOS and firmware settings, and on the host's console that it boots the agent"},
	ironic.VerbRescue:   {"the rescue", "Check the node's rescue_kernel and rescue_ramdisk, and the host's console"},
	ironic.VerbUnrescue: {"the unrescue", "Check that Ironic can reach the BMC"},
	ironic.VerbUndeploy: {"the undeploy", "If the BMC has a new address or password, first apply with -target on the node alone. " +
		`If the host is gone for good, see "A host is dead" in the recovery guide: on_destroy = "forget" on the deployment and "unregister" on the node remove it with no BMC. ` +
		"Otherwise check that Ironic can reach the BMC"},
}

// Error says what failed on which host, and why.
func (e *StepError) Error() string {
	if e.Verb == "" {
		return fmt.Sprintf("Node %s is %q. Cannot %s: %s.", e.Host, e.State, e.Goal, e.Reason)
	}
	texts := stepTexts[e.Verb]
	if e.Goal == Undeploy && e.Verb != ironic.VerbUndeploy {
		texts.name, texts.advice = "the cleaning after its undeploy", `Its disks are not cleaned. To leave them so, first apply on_destroy = "forget" on the deployment, without available = true on its node. `+
			"To clean them, check on the host's console that it boots the agent"
	}
	history := ""
	if len(e.History) > 0 {
		history = "\n\nEarlier errors in its history:\n- " + strings.Join(e.History, "\n- ")
	}
	agentLog := ""
	if len(e.AgentLog) > 0 {
		agentLog = fmt.Sprintf("\n\nFrom its agent's log, which \"terraform-provider-ironic logs %s\" prints whole:\n- %s", e.Host, strings.Join(e.AgentLog, "\n- "))
	}
	return fmt.Sprintf("Node %s is %q: %s failed. Ironic's last_error: %s%s%s\n\n%s, then apply again.",
		e.Host, e.State, cmp.Or(texts.name, string(e.Verb)), e.Reason, agentLog, history, adviceOn(e.Reason, cmp.Or(texts.advice, "Check Ironic's log")))
}

// adviceOn returns the usual advice, unless Ironic's last_error shows the cause.
func adviceOn(lastError, usual string) string {
	switch {
	case ironic.LocksItself(lastError):
		return ironic.OwnParentAdvice
	case strings.Contains(lastError, "No suitable device was found for deployment using these hints"):
		return "No disk was written. If those hints are not yours, they name the root disk that the last inspection found, which has since failed or been replaced. " +
			"Give hints for the right disk as root_device in instance_info"
	default:
		return usual
	}
}

// FailedStep returns the step that Ironic failed, if that is what err means.
func FailedStep(err error) (*StepError, bool) {
	var failure *StepError
	return failure, errors.As(err, &failure) && failure.Verb != ""
}

// StoppedError means that the provider stopped short of a goal, while Ironic
// may go on.
type StoppedError struct {
	Host     string
	Goal     Goal
	State    ironic.State
	Step     string // Ironic's current clean or deploy step, if known.
	TimedOut bool
	Err      error
}

// Unwrap returns what ended the wait.
func (e *StoppedError) Unwrap() error { return e.Err }

// Error says how far the host had come when the provider stopped.
func (e *StoppedError) Error() string {
	where := fmt.Sprintf("Node %s is %q", e.Host, e.State)
	if e.Step != "" {
		where += ", in step " + e.Step
	}
	switch {
	case e.TimedOut:
		return fmt.Sprintf("%s. Timed out while trying to %s: %v.\n\nApply again to go on waiting, or raise the resource's timeouts.", where, e.Goal, e.Err)
	case errors.Is(e.Err, context.Canceled):
		return fmt.Sprintf("%s. Interrupted while trying to %s.", where, e.Goal)
	default:
		return fmt.Sprintf("%s. Cannot %s: %v.", where, e.Goal, e.Err)
	}
}

// UnfinishedError is a failed create that left its object in Ironic, marked so
// that the next create resumes it.
type UnfinishedError struct {
	What, UUID string
	Err        error
}

// Unwrap returns the create's own failure.
func (e *UnfinishedError) Unwrap() error { return e.Err }

// Error adds to the create's failure that its object stays in Ironic.
func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("%v\n\nThe unfinished %s %s stays in Ironic, and the next apply resumes it.", e.Err, e.What, e.UUID)
}

// AfterError means that a host is ready, and that its rollout.after has failed.
type AfterError struct {
	Host string
	Err  error
}

// Unwrap returns the hook's failure.
func (e *AfterError) Unwrap() error { return e.Err }

// Error says that only the hook is left to do.
func (e *AfterError) Error() string {
	return fmt.Sprintf("the work on host %s is done, but %v. Applying again runs that hook again, and does not repeat the work", e.Host, e.Err)
}

// ErrNotOurs means that another resource or person has taken a host over.
var ErrNotOurs = errors.New(plan.TakenOver)

// NotOurs is ErrNotOurs for one node.
func NotOurs(node *ironic.Node) error {
	return fmt.Errorf("node %s was left as it is: %w. To manage it here again, remove this resource from state and import the node", node.Label(), ErrNotOurs)
}

// WithGraceAfterCancel gives one more request a little time, even after an interrupt.
func WithGraceAfterCancel(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
}
