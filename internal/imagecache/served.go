package imagecache

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// ReadHead returns the first bootimage.SniffBytes of the file at url, and its size or else -1.
func ReadHead(ctx context.Context, client *http.Client, url string) (head []byte, size int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	response, err := request(ctx, client, http.MethodGet, url)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	head, err = io.ReadAll(io.LimitReader(response.Body, bootimage.SniffBytes))
	return head, response.ContentLength, err
}

// Verify reads the whole file at url, once, and compares it with each digest.
func Verify(ctx context.Context, client *http.Client, url string, wanted ...bootimage.Digest) error {
	if len(wanted) == 0 {
		return nil
	}
	response, err := request(ctx, client, http.MethodGet, url)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	sums := hashes{}
	for _, digest := range wanted {
		sums.addIf(true, digest.Algorithm)
	}
	if err := fanOut(ctx, response.Body, sums.writers()...); err != nil {
		return fmt.Errorf("reading %s: %w", web.Redact(url), err)
	}
	got := sums.digests()
	for _, digest := range wanted {
		if !got.has(digest.Algorithm, digest.Hex) {
			return fmt.Errorf("%s has the %s digest %s, not the expected %s", web.Redact(url), digest.Algorithm.Title(), got.of(digest.Algorithm), digest.Hex)
		}
	}
	return nil
}

// ReadListed returns the digest that the checksum list at listURL gives for a source.
func ReadListed(ctx context.Context, client *http.Client, listURL string, source bootimage.Source) (digest bootimage.Digest, err error) {
	content, err := readChecksumFile(ctx, client, listURL)
	if err == nil {
		digest, err = bootimage.FindInList(content, source)
	}
	if err != nil {
		return digest, fmt.Errorf("looking for %s in the checksum list %s: %w", source.FileName(), web.Redact(listURL), withTrustAdvice(err))
	}
	return digest, nil
}
