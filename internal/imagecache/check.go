package imagecache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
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
	held, err := place.readRecord()
	if err != nil {
		return err
	}
	if err := place.check(held, want); !errors.Is(err, ErrNotCached) {
		return err
	}
	if err := place.admitSource(held, want); err != nil {
		return err
	}
	return CheckServed(ctx, cmp.Or(s.HTTP, http.DefaultClient), want.source.DownloadURL())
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
	switch {
	case err != nil && strings.HasSuffix(err.Error(), noSuchRoute):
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
