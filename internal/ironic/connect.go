package ironic

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// connectTimeout bounds one try at a port that accepts and then says nothing.
const connectTimeout = refreshPatience

// lazy holds a value that is made on first use. Callers that arrive together
// share one try and its error.
type lazy[T any] struct {
	mu      sync.Mutex
	current *lazyTry[T]
}

type lazyTry[T any] struct {
	finished  chan struct{}
	value     T
	err       error
	abandoned bool // The caller that made the try gave up, so the others must try for themselves.
}

func (l *lazy[T]) get(ctx context.Context, produce func() (T, error)) (T, error) {
	for {
		l.mu.Lock()
		try, leads := l.current, l.current == nil
		if leads {
			try = &lazyTry[T]{finished: make(chan struct{})}
			l.current = try
		}
		l.mu.Unlock()

		if leads {
			try.value, try.err = produce()
			if try.err != nil {
				try.abandoned = ctx.Err() != nil
				l.mu.Lock()
				l.current = nil
				l.mu.Unlock()
			}
			close(try.finished)
			return try.value, try.err
		}
		select {
		case <-try.finished:
			if !try.abandoned {
				return try.value, try.err
			}
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		}
	}
}

// session is an authenticated connection with an agreed version.
type session struct {
	service *gophercloud.ServiceClient
	versions
}

func (c *Client) connect(ctx context.Context) (*session, error) {
	return c.session.get(ctx, func() (*session, error) {
		tryCtx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		opened, err := c.openSession(tryCtx)
		c.outage.record(ctx, err)
		c.connected.Store(err == nil)
		return opened, err
	})
}

func (c *Client) openSession(ctx context.Context) (*session, error) {
	service, err := c.open(ctx, c.config.Auth, c.config.Endpoint)
	if err != nil {
		return nil, err
	}
	headers, err := c.exchange(ctx, service, request{method: http.MethodGet}, map[string]string{}, nil)
	if err != nil {
		return nil, err
	}
	serverMax, ok := parseMinor(headers.Get(maxVersionHeader))
	if !ok {
		return nil, &Error{Request: "GET " + service.Endpoint, Message: "the reply names an API version that is not of the form 1.N"}
	}
	agreed, err := negotiate(c.config.Pinned, serverMax)
	return &session{service: service, versions: agreed}, err
}

func (c *Client) open(ctx context.Context, auth Auth, endpoint string) (*gophercloud.ServiceClient, error) {
	service, err := orNoAuth(auth).open(ctx, c.config.HTTP, endpoint)
	if err != nil {
		return nil, classify(err)
	}
	service.UserAgent.Prepend(c.config.UserAgent)
	return service, nil
}

// HasConnected reports whether Ironic has answered this client at least once.
func (c *Client) HasConnected() bool { return c.connected.Load() }

// Answers reports whether Ironic is up, for a plan that can do without it. It keeps trying for a second if
// connections are refused, and waits ten seconds for a server that is silent.
func (c *Client) Answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for pace, began := newBackOff(), time.Now(); ; {
		_, err := c.connect(ctx)
		passing := IsDown(err) || KindOf(err) == Busy
		if !passing || time.Since(began) > time.Second || web.Sleep(ctx, max(pace.NextBackOff(), askedPause(err))) != nil {
			return err == nil
		}
	}
}

// ErrNeverCameUp marks an API that did not answer within the startup wait.
var ErrNeverCameUp = errors.New("timeout reached")

// shortestStartupWait is the least that AwaitAPI waits. With a timeout of 0 or 1, a brief failure would otherwise
// end the run, although any later request would retry it.
const shortestStartupWait = 3 * time.Second

// AwaitAPI waits for an Ironic that may still be starting. Refused
// credentials and bad certificates fail at once.
func (c *Client) AwaitAPI(ctx context.Context) error {
	waitCtx, wait := ctx, max(c.config.StartupWait, shortestStartupWait)
	if c.config.StartupWait > 0 {
		var cancel context.CancelFunc
		waitCtx, cancel = context.WithTimeout(ctx, wait)
		defer cancel()
	}
	var last error
	for pace := newBackOff(); ; {
		_, err := c.connect(waitCtx)
		switch {
		case KindOf(err) == Busy:
			_ = web.Sleep(ctx, askedPause(err))
			// Ironic is up but busy, so the startup wait no longer applies. Only the caller's deadline ends these retries.
			return c.retry(ctx, func() error {
				_, err := c.connect(ctx)
				return err
			})
		case waitCtx.Err() == nil && !IsDown(err):
			return err
		case last == nil || waitCtx.Err() == nil:
			last = err
		}
		// The wait counts from the first failure, so that resources queued
		// behind Terraform's parallelism do not each wait in turn.
		if c.outage.lasted() >= wait || web.Sleep(waitCtx, max(pace.NextBackOff(), askedPause(err))) != nil {
			break
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return errors.Join(ErrNeverCameUp, last)
}
