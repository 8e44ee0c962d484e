// Package fakeironic is a stateful, strict stand-in for OpenStack Ironic, for tests and demos.
// It shares no logic with the provider's client, so that it can disagree with it.
//
// A Server starts no goroutine. Work that is due happens on the next request or method call,
// so it also runs on the virtual clock of testing/synctest.
package fakeironic

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// DefaultMaxVersion is the newest microversion of a Server whose Options name none.
const DefaultMaxVersion = "1.96"

const (
	conductorHost    = "fake-conductor"
	defaultPageLimit = 1000
	maxBodyBytes     = 64 << 20
)

// Options configures a Server. The zero value has no authentication and instant steps.
type Options struct {
	// MaxVersion is the newest microversion on offer, such as "1.82". That one is Ironic 21.4's,
	// and brings some of its defects too.
	MaxVersion string
	// StepTime is how long each step takes, unless StepTimes names it.
	StepTime  time.Duration
	StepTimes map[Step]time.Duration
	// Username and Password switch on HTTP basic authentication.
	Username, Password string
	// PageLimit is the most items in one page of a list. The default is 1000.
	PageLimit int
	// RichInspection makes inspection add properties, a port and an inventory. Without it,
	// inspection finds nothing, as with Ironic's fake-hardware.
	RichInspection bool
	// Bootstrap gives it the settings of "bootstrap init": fast track, inspection by the agent as
	// the default, boot loaders that are not signed, and a conductor named localhost.
	Bootstrap bool
	// BIOS, if set, is what each BMC lists once its node is verified, in the form of GET nodes/N/bios?detail=true. Such
	// a BMC ignores a setting that it does not list, or that is read-only. Without it, a BMC lists whatever it was given.
	BIOS []map[string]any
	// WriteImage, if set, stands for the agent's download of image_source. Its error fails the
	// deploy. It must not call the Server.
	WriteImage func(source string) error
}

// Validate reports options that New would refuse.
func (o Options) Validate() error {
	if _, ok := parseVersion(cmp.Or(o.MaxVersion, DefaultMaxVersion)); !ok {
		return fmt.Errorf("maximum version %q is not of the form 1.N", o.MaxVersion)
	}
	if (o.Username == "") != (o.Password == "") {
		return errors.New("a username and a password go together")
	}
	if o.StepTime < 0 || o.PageLimit < 0 {
		return errors.New("the step time and the page limit cannot be negative")
	}
	return nil
}

// Server is a fake Ironic. It is safe for concurrent use.
type Server struct {
	options    Options
	maxVersion int
	mux        *http.ServeMux

	mu                  sync.Mutex
	now                 time.Time
	timers              []timer
	drivers             []string
	nodes               []*node
	ports               []*port
	portGroups          []*portGroup
	allocations         []*allocation
	runbooks, templates []*stepList
	role                Role
	hidden              map[string]bool
	stepFaults          []*StepFault
	requestFaults       []*armedRequestFault
	stalled             []func()
	diskEvents          []DiskEvent
}

// New returns an Ironic with no nodes. It panics if the options are not valid.
func New(options Options) *Server {
	if err := options.Validate(); err != nil {
		panic("fakeironic: " + err.Error())
	}
	options.PageLimit = cmp.Or(options.PageLimit, defaultPageLimit)
	options.StepTimes = maps.Clone(options.StepTimes)
	s := &Server{options: options, drivers: slices.Sorted(maps.Keys(hardwareTypes)), hidden: map[string]bool{}}
	s.maxVersion, _ = parseVersion(cmp.Or(options.MaxVersion, DefaultMaxVersion))
	s.mux = s.routes()
	return s
}

// request is an API call with its body read and its microversion settled.
type request struct {
	*http.Request
	body    []byte
	version int
	role    Role
}

func (r *request) baseURL() string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// A handler runs with the server locked, and returns the reply's body, or nil for none.
type handler func(*request) (any, error)

// ServeHTTP implements http.Handler. To lose a reply it panics with http.ErrAbortHandler, which
// an http.Server turns into a dropped connection; a direct caller must recover it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = cmp.Or(strings.TrimSuffix(r.URL.Path, "/"), "/"), ""
	if r.Body == nil {
		r.Body = http.NoBody
	}
	fault, found := s.takeRequestFault(r)
	switch {
	case found && fault.LoseReply:
		s.serve(lostReply{}, r)
		panic(http.ErrAbortHandler)
	case found:
		status := cmp.Or(fault.Status, http.StatusInternalServerError)
		writeError(w, failure(status, "%s", cmp.Or(fault.Message, http.StatusText(status))))
	default:
		s.serve(w, r)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if s.authorize(w, r) {
		s.mux.ServeHTTP(w, r)
	}
}

// endpoint adapts a handler that exists from microversion since and succeeds with status.
func (s *Server) endpoint(since, status int, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := s.call(w, r, since, handle)
		if err != nil {
			writeError(w, err)
			return
		}
		writeReply(w, status, reply)
	}
}

func (s *Server) call(w http.ResponseWriter, r *http.Request, since int, handle handler) ([]byte, error) {
	version, err := s.negotiate(w, r)
	if err != nil {
		return nil, err
	}
	if version < since {
		return nil, errNoRoute
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return nil, badRequest("Unable to read the request body: %v", err)
	}
	s.lock()
	defer s.mu.Unlock()
	asked := &request{Request: r, body: body, version: version, role: s.role}
	if err := asked.checkPolicy(); err != nil {
		return nil, err
	}
	reply, err := handle(asked)
	if err != nil || reply == nil {
		return nil, err
	}
	// The reply points into live records, so it is encoded under the lock.
	return json.Marshal(reply)
}

func writeReply(w http.ResponseWriter, status int, body []byte) {
	if body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) //nolint:gosec // The body is JSON, and is sent as such.
}

// lostReply is a ResponseWriter that nobody hears.
type lostReply struct{}

func (lostReply) Header() http.Header         { return http.Header{} }
func (lostReply) Write(p []byte) (int, error) { return len(p), nil }
func (lostReply) WriteHeader(int)             {}
