package ironic

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// applyPatience outlasts a restart of the bootstrap host's services.
	applyPatience = 3 * time.Minute
	// refreshPatience lets a plan against a dead API end within a minute.
	refreshPatience = 40 * time.Second
	// conductorPatience gives a restarted conductor time to register. It is short because the usual cause of the
	// error, a wrong driver or conductor group, never goes away.
	conductorPatience = 20 * time.Second
)

// outage tracks for how long all requests to the API have failed.
type outage struct {
	mu          sync.Mutex
	since, last time.Time
	err         error
}

func (o *outage) record(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !IsDown(err) {
		o.err = nil
		return
	}
	// Two failures that are far apart count as two outages, because the API may have been up in between.
	if o.err == nil || time.Since(o.last) > time.Minute {
		o.since = time.Now()
	}
	o.err, o.last = err, time.Now()
}

func (o *outage) lasted() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		return 0
	}
	return o.last.Sub(o.since)
}

// exhausted returns the latest failure if it is recent and the outage has
// already outlasted patience, so that queued requests do not each try in turn.
func (o *outage) exhausted(patience time.Duration) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.last.Sub(o.since) >= patience && time.Since(o.last) < 5*time.Second {
		return o.err
	}
	return nil
}

func newBackOff() *backoff.ExponentialBackOff {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 100*time.Millisecond, 3*time.Second
	return pace
}

// retry runs try until it succeeds, fails for good, or has failed for too
// long. try must be safe to repeat.
func (c *Client) retry(ctx context.Context, try func() error) error {
	var (
		last  error
		since time.Time // When this run of failures of one kind began.
	)
	for pace := newBackOff(); ; {
		if err := c.outage.exhausted(c.patience); err != nil {
			return err
		}
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			if last == nil {
				last = err
			}
			break
		}
		if last == nil || IsDown(err) != IsDown(last) || KindOf(last) == Busy {
			since = time.Now()
		}
		last = err
		if !c.worthRetrying(err, time.Since(since)) {
			return err
		}
		if web.Sleep(ctx, max(pace.NextBackOff(), askedPause(err))) != nil {
			break
		}
	}
	return fmt.Errorf("%w; the last failure was: %w", ctx.Err(), last)
}

// askedPause is the Retry-After of a failed request.
func askedPause(err error) time.Duration {
	var failed *Error
	if errors.As(err, &failed) {
		return failed.retryAfter
	}
	return 0
}

func (c *Client) worthRetrying(err error, failingFor time.Duration) bool {
	switch KindOf(err) {
	case Busy:
		// The conductor is busy with other hosts, whose steps take many minutes. Only the caller's deadline ends the
		// retries.
		return true
	case NoConductor:
		return failingFor < conductorPatience
	case Locked, ServerFailure, Unreachable:
		return failingFor < c.patience
	default:
		return false
	}
}

// call sends a request that is safe to repeat.
func (c *Client) call(ctx context.Context, req request, result any) error {
	return c.retry(ctx, func() error { return c.attempt(ctx, req, result) })
}
