package ironic

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// fleetRig joins a client to a fake Ironic in memory, so that both run on a virtual clock.
type fleetRig struct {
	*Client
	fake  *fakeironic.Server
	nodes []string

	// onReply, if set, can delay or lose a reply that the fake has already made.
	onReply func(*http.Request) error

	mu       sync.Mutex
	requests []*url.URL
}

func newFleetRig(t *testing.T, nodes int, options fakeironic.Options) *fleetRig {
	t.Helper()
	rig := &fleetRig{fake: fakeironic.New(options)}
	rig.Client = New(Config{Endpoint: "http://localhost/v1/", HTTP: &http.Client{Transport: rig}})
	for n := range nodes {
		uuid := fmt.Sprintf("00000000-0000-4000-8000-%012d", n)
		rig.nodes = append(rig.nodes, uuid)
		rig.seed(t, "/v1/nodes", Document{"uuid": uuid, "driver": "fake-hardware"})
	}
	return rig
}

// seed makes an object without the client's knowledge.
func (r *fleetRig) seed(t *testing.T, path string, body Document) {
	t.Helper()
	req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(Text(body)))
	req.Header.Set(versionHeader, "latest")
	reply := httptest.NewRecorder()
	if r.fake.ServeHTTP(reply, req); reply.Code != http.StatusCreated {
		t.Fatalf("POST %s: %d %s", path, reply.Code, reply.Body)
	}
}

func (r *fleetRig) RoundTrip(req *http.Request) (*http.Response, error) {
	r.mu.Lock()
	r.requests = append(r.requests, req.URL)
	r.mu.Unlock()

	reply := httptest.NewRecorder()
	r.fake.ServeHTTP(reply, req)
	if r.onReply != nil {
		if err := r.onReply(req); err != nil {
			return nil, err
		}
	}
	response := reply.Result()
	response.Request = req
	return response, nil
}

func (r *fleetRig) requestsWhere(keep func(*url.URL) bool) []*url.URL {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.requests), func(address *url.URL) bool { return !keep(address) })
}

func (r *fleetRig) listCalls() []*url.URL { return r.requestsWhere(isNodeList) }

func isNodeList(address *url.URL) bool { return address.Path == "/v1/nodes" }

// singleReads counts the reads of one node, or of any if uuid is empty.
func (r *fleetRig) singleReads(uuid string) int {
	return len(r.requestsWhere(func(address *url.URL) bool { return strings.HasPrefix(address.Path, "/v1/nodes/"+uuid) }))
}

// forEachNode runs work on all nodes at once, and requires that it succeeds.
func forEachNode(t *testing.T, nodes []string, work func(uuid string) error) {
	t.Helper()
	var group sync.WaitGroup
	for _, uuid := range nodes {
		group.Go(func() {
			if err := work(uuid); err != nil {
				t.Errorf("node %s: %v", uuid, err)
			}
		})
	}
	group.Wait()
}
