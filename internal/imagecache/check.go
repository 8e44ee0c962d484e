package imagecache

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Check returns the error that a fill would meet before its first byte, and writes nothing.
func (s Store) Check(ctx context.Context, request Request) error {
	want, err := request.parse()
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
	return withTrustAdvice(CheckServed(ctx, s.client(), want.source.DownloadURL()))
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
	case errors.Is(err, errOlderServer) && use.request().newerFeature() == "":
		// The first release's server cannot check, and may reach mirrors that this machine does not.
		return UnlessUnreachable(CheckServed(ctx, c.Mirrors, use.Source.DownloadURL()))
	case use.Filler == ByDownloader && c.Outside:
		return UnlessUnreachable(err)
	case err != nil && use.Filler != ByDownloader:
		return fmt.Errorf("the cache cannot be filled: %w", err)
	default:
		return err
	}
}

// checkFile compares a file with its configured digest, unless the cache has the image.
func (c *Caches) checkFile(ctx context.Context, use Use) error {
	if _, err := c.Look(ctx, use); !errors.Is(err, ErrNotCached) {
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

// UnlessUnreachable drops an error that proves nothing about a file.
func UnlessUnreachable(err error) error {
	if IsUnreachable(err) {
		return nil
	}
	return err
}
