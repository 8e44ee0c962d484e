package fakeironic_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// client speaks raw HTTP, so that no client library hides a difference.
type client struct {
	t         *testing.T
	transport http.RoundTripper
	url       string
	version   string
}

// inMemory calls a handler with no socket, as a synctest bubble requires.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	m.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

func newFake(t *testing.T, options fakeironic.Options) (*fakeironic.Server, client) {
	fake := fakeironic.New(options)
	return fake, client{t, inMemory{fake}, "http://ironic.test", "latest"}
}

func (c client) at(version string) client {
	c.version = version
	return c
}

type reply struct {
	t      *testing.T
	call   string
	header http.Header
	body   any
}

// expect makes a call such as "GET /v1/nodes", and fails the test on another status.
func (c client) expect(status int, call, body string) reply {
	c.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	if c.version != "" {
		req.Header.Set("X-OpenStack-Ironic-API-Version", c.version)
	}
	resp, err := (&http.Client{Transport: c.transport}).Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	if resp.StatusCode != status {
		c.t.Errorf("%s %s: status %d, want %d: %.600s", call, body, resp.StatusCode, status, data)
	}
	r := reply{t: c.t, call: call, header: resp.Header}
	if len(data) > 0 {
		if err := json.Unmarshal(data, &r.body); err != nil {
			c.t.Fatalf("%s: %v in %s", call, err, data)
		}
	}
	return r
}

func (c client) get(path string) reply {
	c.t.Helper()
	return c.expect(http.StatusOK, "GET "+path, "")
}

// refuses expects an error whose faultstring holds words.
func (c client) refuses(status int, call, body, words string) {
	c.t.Helper()
	var fault struct{ Faultstring string }
	message := c.expect(status, call, body).text("error_message")
	if err := json.Unmarshal([]byte(message), &fault); err != nil || !strings.Contains(fault.Faultstring, words) {
		c.t.Errorf("%s %s: error is %.600s, want %q", call, body, message, words)
	}
}

// value follows a path such as "nodes.0.name". "#" is the length of a list.
func (r reply) value(path string) any {
	current := r.body
	for key := range strings.SplitSeq(path, ".") {
		var found bool
		switch parent := current.(type) {
		case map[string]any:
			current, found = parent[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(parent) {
				current, found = parent[i], true
			} else if key == "#" {
				current, found = float64(len(parent)), true
			}
		}
		if !found {
			return "absent"
		}
	}
	return current
}

func (r reply) text(path string) string { return fmt.Sprint(r.value(path)) }

// has takes a JSON object from paths to the values wanted there.
func (r reply) has(wanted string) reply {
	r.t.Helper()
	var values map[string]any
	if err := json.Unmarshal([]byte(wanted), &values); err != nil {
		r.t.Fatal(err)
	}
	for path, want := range values {
		if diff := cmp.Diff(want, r.value(path)); diff != "" {
			r.t.Errorf("%s: %s (-want +got):\n%s", r.call, path, diff)
		}
	}
	return r
}

func (r reply) mentions(path, words string) {
	r.t.Helper()
	if !strings.Contains(r.text(path), words) {
		r.t.Errorf("%s: %s is %q, want it to hold %q", r.call, path, r.text(path), words)
	}
}

// enrol creates a fake-hardware node with more fields, such as `,"lessee":"x"`, and returns its UUID.
func (c client) enrol(name, more string) string {
	c.t.Helper()
	return c.expect(http.StatusCreated, "POST /v1/nodes", `{"driver":"fake-hardware","name":"`+name+`"`+more+`}`).text("uuid")
}

func provision(name string) string { return "PUT /v1/nodes/" + name + "/states/provision" }

func target(verb string) string { return `{"target":"` + verb + `"}` }

func add(path, value string) string {
	return `[{"op":"add","path":"` + path + `","value":` + value + `}]`
}

func (c client) await(path string, done func(reply) bool) reply {
	c.t.Helper()
	for range 3000 {
		if r := c.get(path); done(r) {
			return r
		}
		time.Sleep(20 * time.Millisecond)
	}
	c.t.Fatalf("%s never settled: %v", path, c.get(path).body)
	return reply{}
}

func (c client) settle(name string) reply {
	c.t.Helper()
	return c.await("/v1/nodes/"+name, func(r reply) bool {
		ended := r.value("target_provision_state") == nil || strings.HasSuffix(r.text("provision_state"), "failed")
		return ended && r.value("reservation") == nil && r.value("target_power_state") == nil
	})
}

// drive sends each verb in turn, and returns the node as the last one leaves it.
func (c client) drive(name string, verbs ...string) reply {
	c.t.Helper()
	var node reply
	for _, verb := range verbs {
		c.expect(http.StatusAccepted, provision(name), target(verb))
		node = c.settle(name)
	}
	return node
}
