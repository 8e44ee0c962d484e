package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

// externalCache is filled by the bootstrap host's own downloader.
type externalCache struct {
	provider *services
	model    *imageCacheModel
}

func (c externalCache) fill(ctx context.Context, _ bool) (imagecache.Contents, error) {
	image := c.model.image()
	if !c.provider.waitForImages {
		if _, err := image.Look(ctx, c.provider.web); isUnreachable(err) {
			// This machine is outside the provisioning network, and can know no more.
			return imagecache.Contents{Size: -1}, nil
		}
	}
	tflog.Info(ctx, "Waiting for the cache to serve the image", map[string]any{"url": image.URL})
	contents, err := image.Await(ctx, c.provider.web)
	if err != nil {
		return contents, fmt.Errorf("%w\n\nCheck that the bootstrap host's downloader fetches this image, and that layout and "+
			"checksum_algorithm match the files that it writes. If it is only slow, raise the resource's timeouts", err)
	}
	if want := c.model.wantedSHA256(); want != "" {
		if err := image.VerifySHA256(ctx, c.provider.web, want); err != nil {
			return contents, fmt.Errorf("checking uncompressed_sha256: %w", err)
		}
	}
	return contents, nil
}

func (c externalCache) look(ctx context.Context) (imagecache.Contents, error) {
	contents, err := c.model.image().Look(ctx, c.provider.web)
	switch {
	case isUnreachable(err):
		return contents, err
	case err != nil:
		return contents, fmt.Errorf("%w: %w", imagecache.ErrNotCached, err)
	case c.model.wantedSHA256() != "" && contents.Checksum != c.model.Checksum.ValueString():
		// Only an apply may take the time to read the image.
		return contents, fmt.Errorf("%w: the checksum is not that of the verified image", imagecache.ErrNotCached)
	}
	return contents, nil
}

// release leaves the files, which belong to the downloader.
func (externalCache) release(context.Context) error { return nil }
