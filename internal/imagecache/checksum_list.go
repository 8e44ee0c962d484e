package imagecache

import (
	"context"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// readList returns what the vendor's checksum list, if there is one, says of the download.
func (s Store) readList(ctx context.Context, want wanted) (bootimage.Digest, error) {
	if want.listURL == "" {
		return bootimage.Digest{}, nil
	}
	client := s.mirrorClient(want.pinned())
	return backoff.Retry(ctx, func() (bootimage.Digest, error) {
		digest, err := ReadListed(ctx, client, want.listURL, want.source)
		if !IsUnreachable(err) || web.IsUntrusted(err) {
			err = backoff.Permanent(err)
		}
		return digest, err
	}, backoff.WithBackOff(mirrorPauses()), backoff.WithMaxTries(mirrorTries), backoff.WithMaxElapsedTime(probeTimeout))
}
