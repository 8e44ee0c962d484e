package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// weather is what goes wrong during one Terraform command.
type weather struct {
	faultRate float64
	// outageAt and cutAt count requests; zero means never.
	outageAt, cutAt int
	// cutAtHook counts hooks instead.
	cutAtHook int
	// killed makes the cut a SIGKILL, and not a Ctrl-C.
	killed bool
	// strayAt counts requests too. Something that is not Ironic answers that one.
	strayAt int
	// redirect, if set, is the status with which a front end sends every request to another host.
	redirect int
}

// passes reports whether an apply has to ride this weather out.
func (w weather) passes() bool {
	return w.cutAt == 0 && w.cutAtHook == 0 && w.faultRate <= 0.2 && w.strayAt == 0 && w.redirect == 0
}

// simulatedNetwork carries one command's requests to the fake, in memory.
type simulatedNetwork struct {
	weather
	server *machineRoom
	logf   func(format string, args ...any)
	cut    context.CancelFunc

	mu        sync.Mutex
	random    *rand.Rand
	requests  int
	hooks     int
	downUntil time.Time
	dead      bool
}

// requestFault answers in Ironic's place. It may do the work first.
type requestFault struct {
	name    string
	arrives bool
	status  int // Zero resets the connection.
	message string
	// body, if set, is a gateway's, and not in Ironic's format.
	body string
}

var strayReplies = []requestFault{
	{name: "a gateway's 404", status: 404, body: `{"error": {"message": "Not Found"}}`},
	{name: "a gateway's JSON", status: 200, body: `{"status": "maintenance"}`},
	{name: "a filter's page", status: 200, body: `<html><body>Access denied</body></html>`},
}

var requestFaults = []requestFault{
	{name: "reset"},
	{name: "lost reply", arrives: true},
	{name: "lost reply", arrives: true},
	{name: "500", status: 500, message: "Internal Server Error"},
	{name: "502 after the work", arrives: true, status: 502, message: "Bad Gateway"},
	{name: "no worker", status: 503, message: "Requested action cannot be performed due to lack of free conductor workers."},
	{name: "action limit", status: 500, message: "The concurrent action limit has been reached."},
	{name: "lock", status: 409, message: "Node is locked by host conductor, please retry after the current operation is completed."},
}

func (n *simulatedNetwork) isDead() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.dead
}

// decide picks a request's latency and fault.
func (n *simulatedNetwork) decide(method string) (latency time.Duration, fault *requestFault, cuts bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.requests++
	if n.requests == n.outageAt {
		n.downUntil = time.Now().Add(35 * time.Second)
	}
	latency = time.Duration(1+n.random.IntN(200)) * time.Millisecond
	switch {
	case n.dead || time.Now().Before(n.downUntil):
		fault = &requestFault{name: "refused"}
	case n.requests == n.strayAt:
		fault = &strayReplies[n.random.IntN(len(strayReplies))]
	case n.random.Float64() < n.faultRate:
		if fault = &requestFaults[n.random.IntN(len(requestFaults))]; fault.status == http.StatusConflict && method == http.MethodGet {
			fault = nil
		}
	}
	cuts = n.requests == n.cutAt
	n.dead = n.dead || (cuts && n.killed)
	return latency, fault, cuts
}

// Find finds every program.
func (*simulatedNetwork) Find(string) error { return nil }

// Run runs a hook or a check for this command's provider.
func (n *simulatedNetwork) Run(ctx context.Context, argv, env []string) error {
	n.mu.Lock()
	if argv[1] != checkCommand {
		if n.hooks++; n.hooks == n.cutAtHook {
			n.dead = n.dead || n.killed
			n.logf("    cut at %s; killed: %t", argv[1], n.killed)
			n.cut()
		}
	}
	dead := n.dead
	n.mu.Unlock()
	if dead {
		return context.Canceled
	}
	return n.server.runCommand(ctx, argv[1], env)
}

func (n *simulatedNetwork) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	if strings.HasPrefix(request.URL.Host, "mirror") {
		return n.server.mirror.RoundTrip(request)
	}
	if n.redirect != 0 && request.URL.Host == "ironic.invalid" {
		moved := http.Header{"Location": {"http://front.invalid" + request.URL.RequestURI()}}
		return &http.Response{StatusCode: n.redirect, Header: moved, Body: http.NoBody, Request: request}, nil
	}
	latency, fault, cuts := n.decide(request.Method)
	time.Sleep(latency)

	recorder := httptest.NewRecorder()
	outcome := ""
	if fault == nil || fault.arrives {
		arrived := request.Clone(context.WithoutCancel(request.Context()))
		if arrived.Body == nil {
			arrived.Body = http.NoBody
		}
		n.server.ServeHTTP(recorder, arrived)
		outcome = fmt.Sprint(recorder.Code)
	}
	if fault != nil {
		outcome += " " + fault.name
	}
	if request.Method != http.MethodGet || (fault != nil && fault.body != "") {
		n.logf("    %s %s: %s", request.Method, request.URL.Path, strings.TrimSpace(outcome))
	}
	if cuts {
		n.logf("    cut; killed: %t", n.killed)
		n.cut()
	}

	switch {
	case request.Context().Err() != nil:
		return nil, request.Context().Err()
	case fault == nil:
	case fault.status == 0:
		return nil, errors.New("connection reset by peer")
	case fault.body != "":
		recorder = httptest.NewRecorder()
		recorder.WriteHeader(fault.status)
		_, _ = recorder.WriteString(fault.body)
	default:
		recorder = httptest.NewRecorder()
		writeIronicError(recorder, fault.status, fault.message)
	}
	reply := recorder.Result()
	reply.Request = request
	return reply, nil
}
