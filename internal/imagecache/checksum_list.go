package imagecache

import (
	"context"
	"fmt"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// readList returns what the vendor's checksum list, if there is one, says of the download.
func (s Store) readList(ctx context.Context, want wanted) (digest bootimage.Digest, err error) {
	if want.listURL == "" {
		return digest, nil
	}
	content, err := backoff.Retry(ctx, func() (string, error) {
		content, err := readChecksumFile(ctx, s.client(), want.listURL)
		if !IsUnreachable(err) || web.IsUntrusted(err) {
			err = backoff.Permanent(err)
		}
		return content, err
	}, backoff.WithBackOff(mirrorPauses()), backoff.WithMaxTries(mirrorTries), backoff.WithMaxElapsedTime(probeTimeout))
	if err == nil {
		digest, err = bootimage.FindInList(content, want.source)
	}
	if err != nil {
		return digest, fmt.Errorf("looking for %s in the checksum list %s: %w", want.source.FileName(), web.Redact(want.listURL), withTrustAdvice(err))
	}
	return digest, nil
}
