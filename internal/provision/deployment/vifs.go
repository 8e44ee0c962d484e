package deployment

import (
	"context"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// setVIFs attaches the wanted VIFs and detaches the dropped ones. Others are left alone.
func setVIFs(ctx context.Context, h *provision.Host, wanted, dropped []string) error {
	if len(wanted)+len(dropped) == 0 {
		return nil
	}
	if err := provision.FitOf(h.Node).CheckVIFs(ctx, h.Client, wanted, ""); err != nil {
		return err
	}
	attached, err := h.Client.VIFsOf(ctx, h.Node.UUID)
	// Each VIF takes one port, so the dropped ones make room first.
	for _, id := range dropped {
		if err == nil && slices.Contains(attached, id) {
			err = h.DetachVIF(ctx, id)
		}
	}
	for _, id := range wanted {
		if err == nil && !slices.Contains(attached, id) {
			err = h.Client.AttachVIF(ctx, h.Node.UUID, id)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot set the VIFs of node %s: %w", h.Node.Label(), err)
	}
	return nil
}
