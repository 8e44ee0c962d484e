package imagecache

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Polling starts fast and slows down, because a cache is either about to be ready or in a download that takes minutes.
const (
	firstPollInterval   = 50 * time.Millisecond
	longestPollInterval = 5 * time.Second
	pollIntervalGrowth  = 1.25
	// refusalPatience allows for a server that is starting, or a file whose mode is about to be set.
	refusalPatience = 45 * time.Second
)

// Await waits until each URL is served. If ctx ends first, it returns a
// *NotServedError that names the missing URL and also wraps the context's error.
func Await(ctx context.Context, client *http.Client, urls ...string) error {
	for _, url := range urls {
		if _, err := poll(ctx, func() (int64, error) { return Probe(ctx, client, url) }); err != nil {
			return err
		}
	}
	return nil
}

// poll repeats look for as long as it returns a *NotServedError, but does not wait long for a refusal to end.
// It does not wait at all for the wrong scheme or certificate.
func poll[T any](ctx context.Context, look func() (T, error)) (T, error) {
	var last *NotServedError
	lastUnrefused := time.Now()
	intervals := &backoff.ExponentialBackOff{
		InitialInterval: firstPollInterval, Multiplier: pollIntervalGrowth, MaxInterval: longestPollInterval,
	}
	result, err := backoff.Retry(ctx, func() (T, error) {
		result, err := look()
		var notServed *NotServedError
		if !errors.As(err, &notServed) || web.HandshakeFailed(err) || errors.Is(err, web.ErrNeedsTLS) {
			return result, backoff.Permanent(err)
		}
		if !notServed.Refused {
			lastUnrefused = time.Now()
		} else if time.Since(lastUnrefused) > refusalPatience {
			return result, backoff.Permanent(fmt.Errorf("%w. That has lasted %s, so waiting will not help. Check the file's mode, "+
				"and the provider's bootstrap_scheme and bootstrap_http_port", err, refusalPatience))
		}
		// The error of a request that the deadline has cut says little, so the answer before it is reported.
		if last == nil || ctx.Err() == nil {
			last = notServed
		}
		return result, err
	}, backoff.WithBackOff(intervals), backoff.WithMaxElapsedTime(0))

	if err == nil || last == nil || ctx.Err() == nil {
		return result, err
	}
	if !errors.Is(last, ctx.Err()) {
		last.Err = fmt.Errorf("%w; stopped waiting: %w", last.Err, ctx.Err())
	}
	return result, last
}
