package imagecache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// mirrorTries counts requests in a row that bring no byte.
	mirrorTries         = 5
	firstMirrorPause    = 250 * time.Millisecond
	mirrorStallInterval = time.Minute
)

var (
	errStartAgain = errors.New("the download was cut, and the file changed or the mirror cannot resume it")
	errStalled    = fmt.Errorf("the mirror sent nothing for %s", mirrorStallInterval)
)

// mirrorError is a failure to get more bytes. The bytes so far are still good, so the download can be resumed.
type mirrorError struct {
	error
	lasting bool
}

func (e mirrorError) Unwrap() error { return e.error }

// download reads the part of a source that its spool lacks, over as many requests as that takes.
type download struct {
	ctx    context.Context
	client *http.Client
	url    string
	limit  int64
	spool  *spool
	meter  *fillMeter

	// These belong to the request in flight.
	body   io.ReadCloser
	cancel context.CancelCauseFunc
	stall  *time.Timer
}

func (d *download) Read(buffer []byte) (int, error) {
	n, err := d.try(buffer)
	if passing(err) {
		_, _ = backoff.Retry(d.ctx, func() (struct{}, error) {
			if n, err = d.try(buffer); passing(err) {
				return struct{}{}, err
			}
			return struct{}{}, nil
		}, backoff.WithBackOff(mirrorPauses()), backoff.WithMaxTries(mirrorTries-1), backoff.WithMaxElapsedTime(0))
	}
	if err != nil {
		return 0, err
	}
	if err := d.spool.append(buffer[:n]); err != nil {
		return 0, err
	}
	d.meter.downloaded.Store(d.spool.Length)
	return n, nil
}

func mirrorPauses() backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: firstMirrorPause, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: time.Minute}
}

func passing(err error) bool {
	var failure mirrorError
	return errors.As(err, &failure) && !failure.lasting
}

// try returns bytes or an error, never both.
func (d *download) try(buffer []byte) (int, error) {
	if d.body == nil {
		if err := d.connect(); err != nil {
			d.hangUp()
			return 0, err
		}
	}
	d.stall.Reset(mirrorStallInterval)
	n, err := io.ReadAtLeast(d.body, buffer, 1)
	d.stall.Stop()
	if err == nil {
		return n, nil
	}
	d.hangUp()
	if d.spool.Length == d.spool.Total || errors.Is(err, io.EOF) && d.spool.Total < 0 {
		return 0, io.EOF
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return 0, mirrorError{error: fmt.Errorf("the download was cut after %d bytes: %w", d.spool.Length, err)}
}

func (d *download) connect() error {
	resuming := d.spool.Length > 0
	if resuming && !d.spool.resumable() {
		return errStartAgain
	}
	ctx, cancel := context.WithCancelCause(d.ctx)
	d.cancel, d.stall = cancel, time.AfterFunc(mirrorStallInterval, func() { cancel(errStalled) })

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err != nil {
		return web.WithoutURL(err)
	}
	// Digests and ranges are those of the stored file.
	req.Header.Set("Accept-Encoding", "identity")
	if resuming {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.spool.Length))
		req.Header.Set("If-Range", d.spool.Validator)
	}
	response, err := send(d.client, req) //nolint:bodyclose // hangUp closes it.
	if err != nil {
		return mirrorError{withTrustAdvice(web.WithTLSAdvice(withProxyAdvice(web.WithoutURL(err), d.client, req))), web.IsUntrusted(err) || errors.Is(err, errDowngrade)}
	}
	d.body = response.Body

	switch status := response.StatusCode; {
	case status == http.StatusOK && isWebPage(response):
		return mirrorError{errWebPage, true}
	case status == http.StatusOK && response.ContentLength > d.limit:
		return tooLarge(d.limit)
	case status == http.StatusOK && !resuming:
		d.spool.Validator, d.spool.Total = rangeValidator(response), response.ContentLength
	case status == http.StatusPartialContent && resuming:
		total, continues := d.continuedBy(response)
		if !continues {
			return errStartAgain
		}
		d.spool.Total = total
	case resuming && (status == http.StatusOK || status == http.StatusRequestedRangeNotSatisfiable):
		return errStartAgain
	default:
		busy := status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
		if busy {
			d.stall.Stop()
			_ = web.Sleep(d.ctx, web.RetryAfter(response.Header))
		}
		return mirrorError{fmt.Errorf("the mirror answers %d %s", status, http.StatusText(status)), !busy}
	}
	d.meter.total.Store(d.spool.Total)
	return nil
}

// continuedBy reports whether a response is the rest of the same file. Some mirrors honour Range and
// ignore If-Range, so the response itself must name the version of the file.
func (d *download) continuedBy(response *http.Response) (total int64, continues bool) {
	span, size, _ := strings.Cut(response.Header.Get("Content-Range"), "/")
	total, err := strconv.ParseInt(size, 10, 64)
	return total, err == nil && total > d.spool.Length &&
		strings.HasPrefix(span, fmt.Sprintf("bytes %d-", d.spool.Length)) &&
		(d.spool.Total < 0 || d.spool.Total == total) &&
		slices.Contains([]string{response.Header.Get("ETag"), response.Header.Get("Last-Modified")}, d.spool.Validator)
}

// rangeValidator returns the value for If-Range. That header does not take a weak ETag.
func rangeValidator(response *http.Response) string {
	if tag := response.Header.Get("ETag"); strings.HasPrefix(tag, `"`) {
		return tag
	}
	return response.Header.Get("Last-Modified")
}

func (d *download) hangUp() {
	if d.body != nil {
		_ = d.body.Close()
	}
	if d.cancel != nil {
		d.stall.Stop()
		d.cancel(nil)
	}
	d.body, d.cancel = nil, nil
}
