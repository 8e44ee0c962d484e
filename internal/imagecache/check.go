package imagecache

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Check returns the error that a fill would meet at its start, and writes nothing to the cache.
func (s Store) Check(ctx context.Context, image Request) error {
	want, err := image.parse()
	if err != nil {
		return err
	}
	place, err := s.slotOf(want)
	if err != nil {
		return err
	}
	_, _, need, err := s.prepare(ctx, place, want)
	if err != nil || need == needsNothing || want.source.IsFile() {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	response, err := request(ctx, s.mirrorClient(want.vouchedFor()), http.MethodGet, want.source.DownloadURL())
	if err != nil {
		return withTrustAdvice(err)
	}
	defer response.Body.Close()
	if response.ContentLength > s.limit() {
		return fmt.Errorf("%s: %w", want.source, tooLarge(s.limit()))
	}
	return checkStart(response.Body, want)
}

// startBytes is enough to see through a compression, and quick to fetch.
const startBytes = 1 << 20

// checkStart fails if a download's first bytes already show that it holds no image.
func checkStart(download io.Reader, want wanted) error {
	start, _ := io.ReadAll(io.LimitReader(download, startBytes)) // The fill itself reports a download that is cut.
	image := &unpacker{want: want, limit: math.MaxInt64, scratch: filepath.Join(os.TempDir(), "ironic-cache-*")}
	defer image.close()
	_, err := image.open(bufio.NewReaderSize(bytes.NewReader(start), bootimage.SniffBytes))
	if errors.As(err, new(unfitError)) {
		return fmt.Errorf("%s: %w", want.source, err)
	}
	return nil
}

// Check is Store.Check.
func (r Remote) Check(ctx context.Context, request Request) error {
	_, err := r.call(ctx, checkRoute, request, nil)
	return err
}

// Check returns what would stop the cache from serving an image that it has yet to be filled with.
func (c *Caches) Check(ctx context.Context, use Use) (err error) {
	if use.Filler == ByDownloader {
		_, err = use.Image.Look(ctx, c.Web)
	} else {
		err = c.store(use).Check(ctx, use.request())
	}
	if err == nil && use.SourceFile != "" {
		err = c.checkFile(ctx, use)
	}
	switch {
	case use.Filler == ByDownloader && c.Outside:
		return UnlessUnreachable(err)
	case err != nil && use.Filler != ByDownloader:
		return fmt.Errorf("the cache cannot be filled: %w", err)
	default:
		return err
	}
}

// checkFile looks at a file and compares it with its digest, unless the cache has the image.
func (c *Caches) checkFile(ctx context.Context, use Use) error {
	if _, err := c.Look(ctx, use); !errors.Is(err, ErrNotCached) {
		return err
	}
	file, _, err := openRegular(use.SourceFile)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkStart(file, wanted{source: use.Source, firmware: use.Layout == bootimage.LayoutFirmware}); err != nil {
		return err
	}
	digest, err := FileSHA256(use.SourceFile)
	if err == nil && digest != use.Source.Given.SHA256 {
		return fmt.Errorf("%s has the SHA-256 digest %s, not the expected %s", use.SourceFile, digest, use.Source.Given.SHA256)
	}
	return err
}

// CheckServed returns a *NotServedError unless url gives a file. It asks with
// GET and hangs up, because a signed URL is valid for one method only.
func CheckServed(ctx context.Context, client *http.Client, url string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	response, err := request(ctx, client, http.MethodGet, url)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// UnlessUnreachable returns nil if err says only that a server could not be asked.
func UnlessUnreachable(err error) error {
	if IsUnreachable(err) {
		return nil
	}
	return err
}
