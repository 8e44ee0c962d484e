package imagecache

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// PlaceKernel publishes the agent's kernel where the provider tells nodes to find it.
func (s Store) PlaceKernel(ctx context.Context, sourceURL string, report func(Progress)) (Entry, error) {
	return s.Place(ctx, sourceURL, bootimage.KernelPath, report)
}

// PlaceRamdisk publishes the agent's ramdisk where the provider tells nodes to find it.
func (s Store) PlaceRamdisk(ctx context.Context, sourceURL string, report func(Progress)) (Entry, error) {
	return s.Place(ctx, sourceURL, bootimage.RamdiskPath, report)
}
