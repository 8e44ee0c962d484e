package node

import (
	"cmp"
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// enrolAgain makes a lost node's record under its old UUID and claim.
func enrolAgain(ctx context.Context, run *provision.Run, update Change) (*ironic.Node, error) {
	change, err := newWork(ctx, run, update.Spec, nil, update.Spec.Lifecycle.Clean)
	if err != nil {
		return nil, err
	}
	mark, planned := &change.mark, update.Planned
	mark.Claim, mark.Done, mark.Recovery = cmp.Or(update.Claim, mark.Claim), true, planned.Recovery
	mark.Inspected, mark.Adopted, mark.Applied = planned.Inspected, planned.Adopted, planned.Applied
	node, err := run.Client.Nodes().Create(ctx, change.enrolment(update.UUID))
	if ironic.KindOf(err) == ironic.Duplicate {
		return nil, fmt.Errorf("%w. If that node is this host, remove this resource from state and import it", err)
	}
	return node, err
}
