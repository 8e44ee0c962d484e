package provision

import (
	"context"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// avoidOwnLock applies the way round ironic.OwnParentDefect, before a verb that may change the power.
// If it fails, the verb may still work, and otherwise its error explains the defect.
func (n *nodeRun) avoidOwnLock(ctx context.Context) {
	// Ironic takes no patch while a step runs, and the verb that began the step has come here.
	if !n.node.WouldLockItself() || (n.status.Target != "" && !strings.HasSuffix(string(n.status.State), " failed")) {
		return
	}
	n.Client.Logf(ctx, "setting %s on %s, which is its own parent", ironic.OwnPowerKey, n.node.Label())
	// The run keeps the reading that its permit was checked against.
	_, err := n.Client.Nodes().Update(ctx, n.node, func(node *ironic.Node) (patch ironic.Patch, err error) {
		err = patch.Keys(node.Fields, "driver_info", ironic.Keys{Wanted: ironic.Document{ironic.OwnPowerKey: true}})
		return patch, err
	})
	if err != nil {
		n.Client.Logf(ctx, "could not set it: %v", err)
	}
}
