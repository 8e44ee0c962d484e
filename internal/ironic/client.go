// Package ironic is the client of the Ironic API: authentication,
// microversions, kinds of error, retries, paging, patches and shared polling.
package ironic

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// maxInFlight bounds the requests that are open at once, whatever Terraform's
// parallelism, because Ironic's API has few workers. Each of them can reuse a connection.
const maxInFlight = web.IdleConnections

const (
	// requestTimeout is long because Ironic checks an image's URL and talks
	// to the BMC before it answers some requests.
	requestTimeout = 2 * time.Minute
	maxReplyBytes  = 256 << 20
	versionHeader  = "X-OpenStack-Ironic-API-Version"
)

// Config says how to reach one Ironic.
type Config struct {
	Endpoint      string // From ParseEndpoint. Keystone's catalogue can supply it.
	Auth          Auth
	Inspector     string // From ParseEndpoint; optional.
	InspectorAuth Auth
	Pinned        Version
	// StartupWait is how long AwaitAPI and AwaitDriver wait.
	StartupWait time.Duration
	HTTP        *http.Client
	UserAgent   string
	// Log receives progress, and LogRequest one line for each request, never a body.
	Log, LogRequest func(ctx context.Context, message string)
}

// Client talks to one Ironic. It connects on first use and is safe for
// concurrent use.
type Client struct {
	*shared
	// patience is for how long one request is retried.
	patience time.Duration
}

// shared is the state that a client has in common with the copies that ForRefresh makes of it.
type shared struct {
	config    Config
	session   lazy[*session]
	inspector lazy[*gophercloud.ServiceClient]
	inFlight  chan struct{}
	connected atomic.Bool
	outage    outage
	drivers   driverCatalogue
	watcher   watcher
	// writes goes up before and after every write. A shared list that was read at another count may be out of date,
	// and is not used.
	writes atomic.Uint64
	// replies counts the replies to all requests. If it rose while one request timed out, that request was slow, and
	// the API is not down.
	replies atomic.Uint64

	nodeLists       sharedList[Node]
	portLists       sharedList[Port]
	allocationLists sharedList[Allocation]
}

// New returns a client. It makes no network call.
func New(config Config) *Client {
	client := *config.HTTP
	client.CheckRedirect, config.HTTP = checkRedirect, &client
	return &Client{
		shared:   &shared{config: config, inFlight: make(chan struct{}, maxInFlight)},
		patience: applyPatience,
	}
}

// ForRefresh returns a copy of the client that gives up sooner when the API is down, so that a plan does not hang.
func (c *Client) ForRefresh() *Client {
	return &Client{shared: c.shared, patience: refreshPatience}
}

// Logf reports progress.
func (c *Client) Logf(ctx context.Context, format string, args ...any) {
	if c.config.Log != nil {
		c.config.Log(ctx, fmt.Sprintf(format, args...))
	}
}

type request struct {
	method string
	path   []string // Each segment is escaped.
	query  url.Values
	body   any
	// needs maps each feature of the request to the version that brought it. The request fails unsent if the version
	// in use is older.
	needs map[string]Version
	// raiseTo is a version to use even if the user pinned an older one. It is for details of the provider's own work,
	// which the user did not mean to turn off.
	raiseTo Version
	// withChildren makes a list of nodes include those that have a parent, if the version in use supports that.
	withChildren bool
	// toInspector marks a request that goes to ironic-inspector and not to Ironic.
	toInspector bool
}

// attempt sends a request once and decodes the reply into result, if any.
func (c *Client) attempt(ctx context.Context, req request, result any) error {
	session, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if err := session.requireAll(req.needs); err != nil {
		return err
	}
	if req.method != http.MethodGet {
		c.writes.Add(1)
		defer c.writes.Add(1)
	}
	version := max(session.inUse, min(req.raiseTo, session.serverMax))
	if req.withChildren && version >= versionChildNodes {
		req.query = maps.Clone(req.query)
		req.query.Set("include_children", "true")
	}
	_, err = c.exchange(ctx, session.service, req, map[string]string{versionHeader: version.String()}, result)
	c.outage.record(ctx, err)
	return err
}

func (c *Client) exchange(ctx context.Context, service *gophercloud.ServiceClient, req request, headers map[string]string, result any) (http.Header, error) {
	select {
	case c.inFlight <- struct{}{}:
		defer func() { <-c.inFlight }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	requestCtx, cancel := context.WithTimeout(ctx, min(requestTimeout, c.patience))
	defer cancel()

	address := req.address(service.Endpoint)
	sent, replies := time.Now(), c.replies.Load()
	reply, err := service.Request(requestCtx, req.method, address, &gophercloud.RequestOpts{
		JSONBody:         req.body,
		MoreHeaders:      headers,
		OkCodes:          []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
		KeepResponseBody: true,
	})
	if err != nil {
		failed := explainFailure(c.config.HTTP, err, address)
		failed.Message = Scrub(failed.Message, req.body)
		// Only the first request of a session has no path.
		if len(req.path) == 0 && web.NeedsTLS(ctx, c.config.HTTP, address, failed.Status, err) {
			failed = &Error{Kind: Untrusted, Request: failed.Request, Message: web.ErrNeedsTLS.Error()}
		}
		c.Logf(ctx, "request failed: %v", failed)
		if failed.Status != 0 {
			c.replies.Add(1)
		} else if c.replies.Load() == replies && !errors.Is(ctx.Err(), context.Canceled) {
			c.outage.recordSilence(sent, failed)
		}
		return nil, failed
	}
	c.replies.Add(1)
	defer reply.Body.Close()
	if c.config.LogRequest != nil {
		c.config.LogRequest(ctx, fmt.Sprintf("%s %s: %d", req.method, address, reply.StatusCode))
	}

	if err := checkOrigin(reply); err != nil && !req.toInspector {
		return nil, explainFailure(c.config.HTTP, err, address)
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if err != nil {
		return nil, &Error{Kind: Unreachable, Request: req.method + " " + address, Message: "the reply was cut: " + err.Error()}
	}
	if result != nil {
		if err := decode(body, result); err != nil {
			return nil, &Error{Request: req.method + " " + address, Message: "the reply is not the JSON that Ironic sends: " + err.Error()}
		}
	}
	return reply.Header, nil
}

// explainFailure classifies err. If a proxy may be the cause, the result names it.
func explainFailure(client *http.Client, err error, address string) *Error {
	failed := classify(err)
	if errors.As(err, new(*gophercloud.ErrUnableToReauthenticate)) {
		failed = asLoginFailure(failed)
	}
	if failed.Kind == Other || IsDown(failed) {
		if target, err := url.Parse(address); err == nil {
			if proxy := web.ProxyFor(client, target); proxy != nil {
				failed.Proxy = proxy.Scheme + "://" + proxy.Host
			}
		}
	}
	return failed
}

func (r request) address(endpoint string) string {
	segments := make([]string, len(r.path))
	for i, segment := range r.path {
		segments[i] = url.PathEscape(segment)
		if strings.Trim(segment, ".") == "" {
			segments[i] = strings.Repeat("%2E", len(segment))
		}
	}
	address := endpoint + strings.Join(segments, "/")
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	return address
}

// decode reads JSON and keeps numbers as text, because a float would round large ones.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
