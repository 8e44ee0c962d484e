package imagecache

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Remote is the Store behind a Server on another host.
type Remote struct {
	// URL has no path.
	URL   string
	Token string
	// HTTP defaults to http.DefaultClient.
	HTTP *http.Client
}

// longestSilence is how long a server may send nothing. One that is at work sends a line twice a second.
const longestSilence = 10 * time.Second

var (
	errRemoteSilent  = fmt.Errorf("the server has been silent for %s", longestSilence)
	errRemoteStopped = errors.New("the server stopped before it finished")
	errOlderServer   = errors.New(`its "cache serve" is from an older release. Put this release's binary on the bootstrap host, and restart it. Its directory stays as it is`)
)

// Fill has the server fetch the image. Until ctx ends, it waits for a server that is not up yet
// or that restarts. The server carries on with a fill that Fill no longer waits for.
func (r Remote) Fill(ctx context.Context, request Request, report func(Progress)) (Entry, error) {
	return poll(ctx, func() (Entry, error) { return r.call(ctx, fillRoute, request, report) })
}

// Look is Store.Look. A server that cannot be reached is a *NotServedError.
func (r Remote) Look(ctx context.Context, request Request) (Entry, error) {
	return r.call(ctx, lookRoute, request, nil)
}

// Release is Store.Release. A server that cannot be reached is a *NotServedError.
func (r Remote) Release(ctx context.Context, request Request) error {
	_, err := r.call(ctx, releaseRoute, request, nil)
	return err
}

func (r Remote) call(parent context.Context, route string, request Request, report func(Progress)) (Entry, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	silence := time.AfterFunc(longestSilence, func() { cancel(errRemoteSilent) })
	defer silence.Stop()

	body, err := json.Marshal(apiRequest{Request: request, Revision: apiRevision})
	if err != nil {
		return Entry{}, r.failure(err)
	}
	response, err := r.post(ctx, route, "application/json", bytes.NewReader(body), int64(len(body)))
	if err != nil {
		return Entry{}, err
	}
	defer response.Body.Close()

	return r.follow(parent, response, func() { silence.Reset(longestSilence) }, report)
}

// follow reads an answer up to its outcome. It calls heard for each line.
func (r Remote) follow(ctx context.Context, response *http.Response, heard func(), report func(Progress)) (Entry, error) {
	var reported Progress
	lines := bufio.NewReaderSize(response.Body, maxAPIMessageBytes)
	for {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return Entry{}, r.failure(fmt.Errorf("a line of the answer is over the limit of %d bytes", maxAPIMessageBytes))
		case err != nil && ctx.Err() != nil:
			return Entry{}, r.failure(fmt.Errorf("stopped waiting while the server was at work: %w", ctx.Err()))
		case errors.Is(err, io.EOF):
			return Entry{}, r.unreachable(errRemoteStopped)
		case err != nil:
			return Entry{}, r.unreachable(err)
		}
		heard()

		var event apiEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return Entry{}, r.failure(fmt.Errorf("the answer is malformed: %w", err))
		}
		if report != nil && event.Progress != nil && *event.Progress != reported {
			reported = *event.Progress
			report(reported)
		}
		switch event.State {
		case apiWorking:
		case apiDone:
			return event.Entry, nil
		case apiNotCached:
			return Entry{}, r.failure(remoteNotCached(event.Error))
		case apiFailed:
			return Entry{}, r.failure(errors.New(event.Error))
		default:
			return Entry{}, r.failure(fmt.Errorf("the answer has the unknown state %q", event.State))
		}
	}
}

// post returns the response only if it comes from the fill API. The caller closes its body.
func (r Remote) post(ctx context.Context, route, contentType string, body io.Reader, length int64) (*http.Response, error) {
	token := usertext.Trim(r.Token)
	if !httpguts.ValidHeaderFieldValue(token) {
		return nil, r.failure(errors.New("the token holds a line break or another control character"))
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(r.URL, "/")+route, body)
	if err != nil {
		return nil, r.failure(web.WithoutURL(err))
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", contentType)
	req.ContentLength = length

	client := *cmp.Or(r.HTTP, http.DefaultClient)
	// A redirect would pass on the secrets in the source URL.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// A fill takes as long as it takes: silence is what ends a call.
	client.Timeout = 0
	response, err := client.Do(req)
	switch {
	case web.HandshakeFailed(err):
		return nil, r.failure(web.WithTLSAdvice(web.WithoutURL(err)))
	case err != nil:
		return nil, r.unreachable(withProxyAdvice(web.WithoutURL(err), &client, req))
	case response.StatusCode >= http.StatusInternalServerError:
		err = r.unreachable(withProxyAdvice(fmt.Errorf("the server answers %s", response.Status), &client, req))
	case response.Header.Get("Content-Type") != apiContentType && web.NeedsTLS(ctx, &client, r.URL, response.StatusCode, nil):
		err = r.failure(web.ErrNeedsTLS)
	case response.Header.Get("Content-Type") != apiContentType:
		err = r.failure(withProxyAdvice(fmt.Errorf(
			`the answer (%s) is not from the fill API: "cache serve" must listen there, with TLS only if the URL is https`,
			response.Status), &client, req))
	case revisionOf(response) < apiRevision:
		err = r.failure(errOlderServer)
	default:
		return response, nil
	}
	_ = response.Body.Close()
	return nil, err
}

func revisionOf(response *http.Response) int {
	revision, _ := strconv.Atoi(response.Header.Get(revisionHeader))
	return revision
}

func (r Remote) failure(err error) error {
	return fmt.Errorf("the image cache at %s: %w", web.Redact(r.URL), err)
}

func (r Remote) unreachable(err error) error {
	return &NotServedError{URL: web.Redact(r.URL), Unreachable: true, Err: err}
}

// remoteNotCached is ErrNotCached with the server's reason.
type remoteNotCached string

func (e remoteNotCached) Error() string { return string(e) }
func (remoteNotCached) Unwrap() error   { return ErrNotCached }
