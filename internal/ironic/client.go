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
	// patience bounds the retries of one request.
	patience time.Duration
}

// shared is what a client and its views have in common.
type shared struct {
	config    Config
	session   lazy[*session]
	inspector lazy[*gophercloud.ServiceClient]
	inFlight  chan struct{}
	connected atomic.Bool
	outage    outage
	drivers   driverCatalogue
	watcher   watcher
	// writes changes before and after every write, which voids shared lists.
	writes atomic.Uint64
	// replies tells one slow request from an API that answers nobody.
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

// ForRefresh returns a view of the client that gives up on an outage soon.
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
	// needs lists features that fail the request if the version in use lacks them.
	needs map[string]Version
	// raiseTo is a version to use even above the pin, where the pin would
	// only take away a detail of how the provider works.
	raiseTo Version
	// withChildren asks a list of nodes for those with a parent too, if the version in use can.
	withChildren bool
	// toInspector marks a request that is not for Ironic.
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
		failed := explain(c.config.HTTP, err, address)
		failed.Message = Scrub(failed.Message, req.body)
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
		return nil, explain(c.config.HTTP, err, address)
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

// explain classifies err, and names the proxy where one may be the cause.
func explain(client *http.Client, err error, address string) *Error {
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

// decode keeps the exact text of numbers.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
