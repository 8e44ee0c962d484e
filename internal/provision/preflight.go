package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// CheckServed fails for the first URL that can be seen not to be served. earlier, if set, is a URL that the
// host has fetched before: if its server answers this machine, then one that does not answer is an error too.
type CheckServed func(ctx context.Context, earlier string, urls ...string) error

// Write is content that is about to be put on a host.
type Write struct {
	plan.Content
	// Verb is the deploy or the rebuild.
	Verb ironic.Verb
	VIFs []string
	// Unknown lists the arguments that a plan does not know yet.
	Unknown []string
}

// Check fails if the write can be seen not to work. Both the plan and the turn's preflight call it.
func (w Write) Check(ctx context.Context, client *ironic.Client, fit Fit, served CheckServed) error {
	if err := client.Supports(ctx, w.Transition(w.Verb, fit.node.Name)); err != nil {
		return err
	}
	known := !slices.Contains(w.Unknown, "instance_info")
	if err := plan.CheckInstanceInfo(w.InstanceInfo, fit.node); err != nil && known && !fit.OtherDeployInterface {
		return err
	}
	if w.Verb == ironic.VerbRebuild && turnedSecureBootOn(fit.node) {
		return errors.New(`Ironic turned its secure boot on, and leaves it on during a rebuild, so an agent that is not signed could not boot. ` + //nolint:staticcheck // Ironic is a name.
			`Set on_change = "reimage", which turns it off for the agent, and which cleans every disk`)
	}
	if known && !slices.Contains(w.Unknown, "vifs") {
		if err := fit.Check(ctx, client, w); err != nil {
			return err
		}
	}
	if err := served(ctx, "", fit.AgentURLs...); err != nil {
		return err
	}
	return served(ctx, fit.node.InstanceInfo().Text("image_source"), plan.ImageURLs(w.InstanceInfo)...)
}

// Obstacle returns why Ironic would not start on a goal now, or nil. Maintenance that Ironic set because the
// BMC did not answer is left out, since the preflight ends that if the BMC answers by then.
func Obstacle(node ironic.Status, goal Goal) error {
	if node.Fault == faultPower {
		node.Maintenance = false
	}
	switch next := Next(node, goal, ""); {
	case next.Kind != Refuse:
		return nil
	case goal == Rebuild && !node.Maintenance:
		return fmt.Errorf(`it is %q, from which Ironic does not rebuild. Make it "active" first, or set on_change = "reimage", which cleans every disk`, node.State)
	default:
		return errors.New(next.Reason)
	}
}

// preflight checks all that can be checked of a turn while the host still runs.
func (h *Host) preflight(ctx context.Context, turn Turn) error {
	h.Client.Logf(ctx, "checking that the turn of %s can succeed", h.Node.Label())
	checks := []func(context.Context) error{
		func(ctx context.Context) error { return h.checkGoal(ctx, turn.Goal) },
		func(ctx context.Context) error { return h.checkWrite(ctx, turn) },
		func(ctx context.Context) error { return h.checkBMC(ctx, turn) },
		turn.Check,
	}
	for _, check := range checks {
		if check == nil {
			continue
		}
		var explained *StepError
		switch err := check(ctx); {
		case errors.As(err, &explained):
			return err
		case err != nil:
			return fmt.Errorf("host %s was left as it is, because %s would fail: %w", h.Node.Label(), workOf(turn.Reason), err)
		}
	}
	return nil
}

func workOf(reason marker.Reason) string {
	return "its " + strings.NewReplacer("remove", "undeploy", "service", "servicing").Replace(string(reason))
}

func (h *Host) checkGoal(ctx context.Context, goal Goal) error {
	verb := GoalVerbs[goal]
	switch {
	case goal == "":
		return nil
	case goal == Undeploy && h.Node.Protected:
		return h.protectedError()
	case goal == Undeploy:
		verb = ironic.VerbUndeploy
	}
	if err := Obstacle(h.Status, goal); err != nil || h.Status.Running() != "" || !h.Status.State.Deployed() {
		return err
	}
	if err := h.checkRunningHostsAgent(ctx, goal, ironic.Transition{Verb: verb}); err != nil {
		return err
	}
	return h.Pass(goal, verb)
}

func (h *Host) checkWrite(ctx context.Context, turn Turn) error {
	if turn.Write == nil {
		return nil
	}
	onto := h.Node
	if turn.Onto != nil {
		onto = turn.Onto
		if onto.State.Deployed() {
			return errors.New("node " + plan.Occupied(plan.SiteOf(onto)))
		}
		provided := onto.Status
		provided.State = ironic.Available
		if err := cmp.Or(Obstacle(provided, Deploy), h.Client.AskBMC(ctx, onto.UUID)); err != nil {
			return fmt.Errorf("node %s cannot take its place: %w", onto.Label(), err)
		}
	}
	if err := turn.Write.Check(ctx, h.Client, FitOf(onto), h.Run.CheckServed); err != nil {
		return err
	}
	if plan.WritesImage(onto, turn.Write.InstanceInfo) {
		if err := h.Run.Images.Verify(ctx, turn.Write.InstanceInfo); err != nil {
			return err
		}
	}
	return h.Client.Validate(ctx, onto.UUID)
}

// checkBMC also ends the maintenance that Ironic set for a BMC which has answered again, as after a new password.
func (h *Host) checkBMC(ctx context.Context, turn Turn) error {
	if turn.SparesBMC || h.Status.Running() != "" {
		return nil
	}
	if err := h.Client.AskBMC(ctx, h.Node.UUID); err != nil {
		return fmt.Errorf("%w\n\n"+`If the host is gone for good, see "A host is dead" in the recovery guide`, err)
	}
	if h.Status.Maintenance && h.Status.Fault == faultPower {
		return h.EndMaintenance(ctx)
	}
	return nil
}
