package provision

import (
	"context"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// setVIFs attaches the wanted VIFs and detaches the dropped ones. Others are left alone.
func (n *nodeRun) setVIFs(ctx context.Context, wanted, dropped []string) error {
	if len(wanted)+len(dropped) == 0 {
		return nil
	}
	if err := FitOf(n.node).checkVIFs(ctx, n.Client, wanted, ""); err != nil {
		return err
	}
	attached, err := n.Client.VIFsOf(ctx, n.node.UUID)
	// Each VIF takes one port, so the dropped ones make room first.
	for _, id := range dropped {
		if err == nil && slices.Contains(attached, id) {
			err = n.Client.DetachVIF(ctx, n.node.UUID, id)
		}
	}
	for _, id := range wanted {
		if err == nil && !slices.Contains(attached, id) {
			err = n.Client.AttachVIF(ctx, n.node.UUID, id)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot set the VIFs of node %s: %w", n.node.Label(), err)
	}
	return nil
}

// updateVIFs is for an update that keeps the host deployed.
func (p *Provisioner) updateVIFs(ctx context.Context, have plan.Deployed, wanted []string) error {
	if have.TearingDown || slices.Equal(have.VIFs, wanted) {
		return nil
	}
	n, err := p.ownDeployment(ctx, have.UUID, have.Claim)
	if err != nil {
		return err
	}
	return n.setVIFs(ctx, wanted, plan.DroppedVIFs(have.VIFs, wanted))
}
