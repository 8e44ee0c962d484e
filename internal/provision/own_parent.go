package provision

import (
	"context"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// avoidOwnLock works round ironic.OwnParentDefect. It is called before each verb that may change the power.
func (h *Host) avoidOwnLock(ctx context.Context) {
	if h.Node.WouldLockItself() {
		h.tryDriverInfo(ctx, h.Node, ironic.OwnPowerKey, ironic.Keys{Wanted: ironic.Document{ironic.OwnPowerKey: true}})
	}
}

// checkPolled refuses a step that would never end. Ironic learns of its end in a periodic task,
// and those pass over a node that has a parent, as do its timeouts.
func (h *Host) checkPolled(goal Goal, transition ironic.Transition) error {
	if h.Node.Parent() != h.Node.UUID {
		return nil
	}
	for _, step := range plan.StepsOf(transition.Steps) {
		polled := step.Interface == "firmware" || step.String() == "management.update_firmware"
		if polled && strings.HasSuffix(h.Node.Interface(step.Interface), "redfish") {
			return h.StepError(goal, Refusal("it was left as it is, because %s, and then never sees the step %s end. "+
				`Use an Ironic without that defect, such as the one that "bootstrap init" sets up`, ironic.OwnParentDefect, step))
		}
	}
	return nil
}

// tryDriverInfo works round a defect that this Ironic may not have, so a failure stops nothing.
// The run keeps the reading that its permit was checked against.
func (h *Host) tryDriverInfo(ctx context.Context, node *ironic.Node, what string, keys ironic.Keys) {
	// Ironic takes no patch while a step runs, and the verb that began the step has come here.
	if h.Status.Target != "" && !strings.HasSuffix(string(h.Status.State), " failed") {
		return
	}
	h.Client.Logf(ctx, "changing %s of %s, to work round a defect of Ironic's", what, node.Label())
	_, err := h.Client.Nodes().Update(ctx, node, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = patch.Keys(node.Fields, "driver_info", keys)
		return patch, err
	})
	if err != nil {
		h.Client.Logf(ctx, "could not change it: %v", err)
	}
}
