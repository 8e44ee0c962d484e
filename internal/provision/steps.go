package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// CheckSteps finds what Ironic would refuse, or fail only after a reboot. given is nil for a runbook.
func (h *Host) CheckSteps(ctx context.Context, goal Goal, transition ironic.Transition, given []hardware.Step) error {
	if step := Next(h.Status, goal, ""); step.Kind == Refuse {
		return h.StepError(goal, step)
	}
	if err := h.passSteps(goal, transition); err != nil {
		return err
	}
	if err := h.Client.Supports(ctx, transition); err != nil {
		return err
	}
	needed := plan.StepsOf(transition.Steps)
	if goal == Rescue || goal == Inspect {
		needed = []hardware.Step{{Interface: string(transition.Verb)}}
	}
	for _, step := range needed {
		if !step.IsReserved() && h.Node.Interface(step.Interface) == "no-"+step.Interface {
			return h.StepError(goal, Refusal("its %[1]s_interface is \"no-%[1]s\". Give it one that its driver and this Ironic offer", step.Interface))
		}
		// Ironic would delete the volumes, and only then find that it cannot go on.
		if step.Interface == "raid" && h.Node.Interface("raid") == "idrac-redfish" && h.onBootstrapHost(h.Node) {
			return h.StepError(goal, Refusal(`its raid_interface is "idrac-redfish", which needs parts of sushy-oem-idrac that the bootstrap host's Debian lacks. `+
				"Begin its BMC's address with redfish:// or redfish-virtualmedia://, which builds RAID by standard Redfish, or use software RAID"))
		}
	}
	if err := h.checkRunningHostsAgent(ctx, goal, transition); err != nil {
		return err
	}
	urls := hardware.FirmwareURLs(given)
	if goal == Service {
		urls = append(urls, plan.AgentURLs(h.Node)...)
	}
	if err := h.Run.CheckServed(ctx, "", urls...); err != nil {
		return h.StepError(goal, Refusal("it was left as it is, because %v", err))
	}
	return nil
}

// KeepingSystem is ReachAfter for work that changes a deployed node's state, but not its system.
func (h *Host) KeepingSystem(ctx context.Context, goal Goal, transition ironic.Transition, running ironic.Verb) error {
	if mark, _ := marker.OfDeployment(h.Node); running == "" && mark != nil && mark.Phase == marker.Rebuilding && mark.Stage(h.Node) == marker.Undescribed {
		err := h.Update(ctx, func(*ironic.Node) (patch ironic.Patch, _ error) {
			patch.Add(marker.DeploymentPath+"/unsent", true)
			return patch, nil
		})
		if err != nil {
			return err
		}
	}
	before := h.Status.StateChangedAt
	err := h.ReachAfter(ctx, goal, transition, running)
	if err == nil && h.Status.StateChangedAt != before {
		h.Run.earlierStamps.Store(moment{h.Node.UUID, h.Status.StateChangedAt}, before)
	}
	return err
}
