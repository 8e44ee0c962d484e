package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	pollInterval = 100 * time.Millisecond
	patience     = 2 * time.Minute
)

// Try calls Ironic as an operator would, around the proxy and at the latest microversion. The
// path starts with /v1. It waits out a locked node, and is safe to call from any goroutine.
func (i *Ironic) Try(method, path string, body any) (status int, answer Object, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return 0, nil, err
		}
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		request, err := http.NewRequestWithContext(i.t.Context(), method, *i.upstream.Load()+path, bytes.NewReader(payload))
		if err != nil {
			return 0, nil, err
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
		got, err := i.exchange(request)
		locked := got.status == http.StatusConflict && strings.Contains(string(got.body), "is locked")
		if !locked || time.Now().After(deadline) {
			return got.status, ParseObject(string(got.body)), err
		}
	}
}

// Call is Try for a call that must succeed.
func (i *Ironic) Call(method, path string, body any) Object {
	i.t.Helper()
	status, answer, err := i.Try(method, path, body)
	if err != nil || status >= http.StatusMultipleChoices {
		i.t.Fatalf("%s %s: status %d, %v, %v", method, path, status, answer, err)
	}
	return answer
}

// Node returns a node by name or UUID, with its secrets masked as Ironic masks them.
func (i *Ironic) Node(node string) Object {
	i.t.Helper()
	return i.Call(http.MethodGet, "/v1/nodes/"+node, nil)
}

// Offers reports whether the server has API 1.minor.
func (i *Ironic) Offers(minor int) bool {
	i.t.Helper()
	newest, _ := strconv.Atoi(strings.TrimPrefix(i.Call(http.MethodGet, "/", nil).Text("default_version", "version"), "1."))
	return newest >= minor
}

// Require skips the test, saying why, on an Ironic that is too old for a feature.
func (i *Ironic) Require(minor int, feature string) {
	i.t.Helper()
	if !i.Offers(minor) {
		i.t.Skipf("this Ironic lacks %s, which came with API 1.%d", feature, minor)
	}
}

// HasNode reports whether a node with this name or UUID exists.
func (i *Ironic) HasNode(node string) bool {
	i.t.Helper()
	status, answer, err := i.Try(http.MethodGet, "/v1/nodes/"+node, nil)
	if err != nil || (status != http.StatusOK && status != http.StatusNotFound) {
		i.t.Fatalf("looking for node %s: status %d, %v, %v", node, status, answer, err)
	}
	return status == http.StatusOK
}

// Ports returns a node's ports in full.
func (i *Ironic) Ports(node string) []Object {
	i.t.Helper()
	return i.Call(http.MethodGet, "/v1/ports/detail?node="+node, nil).Objects("ports")
}

// Allocation returns an allocation by name or UUID.
func (i *Ironic) Allocation(allocation string) Object {
	i.t.Helper()
	return i.Call(http.MethodGet, "/v1/allocations/"+allocation, nil)
}

// Enrol creates a fake-hardware node with ports, and returns its UUID.
func (i *Ironic) Enrol(name string, macs ...string) string {
	i.t.Helper()
	uuid := i.Call(http.MethodPost, "/v1/nodes", Object{"name": name, "driver": "fake-hardware"}).Text("uuid")
	for _, mac := range macs {
		i.AddPort(uuid, mac)
	}
	return uuid
}

// AddPort gives a node one more port.
func (i *Ironic) AddPort(node, mac string) {
	i.t.Helper()
	i.Call(http.MethodPost, "/v1/ports", Object{"node_uuid": i.Node(node).Text("uuid"), "address": mac})
}

// Set writes one value of a node, at a JSON Patch path such as /extra/rack.
func (i *Ironic) Set(node, path string, value any) {
	i.t.Helper()
	i.Call(http.MethodPatch, "/v1/nodes/"+node, []Object{{"op": "add", "path": path, "value": value}})
}

// Provision sends each verb in turn, and waits for it to finish.
func (i *Ironic) Provision(node string, verbs ...string) {
	i.t.Helper()
	for _, verb := range verbs {
		i.Call(http.MethodPut, "/v1/nodes/"+node+"/states/provision", Object{"target": verb})
		if err := i.AwaitTarget(node); err != nil {
			i.t.Fatalf("%s: %v", verb, err)
		}
	}
}

// AwaitTarget polls until a node has reached its target state. It is safe to call from any goroutine.
func (i *Ironic) AwaitTarget(node string) error {
	path := "/v1/nodes/" + node + "?fields=provision_state,target_provision_state,last_error"
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		status, state, err := i.Try(http.MethodGet, path, nil)
		switch {
		case err != nil:
			return err
		case status == http.StatusOK && state.Get("target_provision_state") == nil:
			return nil
		case status != http.StatusOK, strings.HasSuffix(state.Text("provision_state"), "failed"), time.Now().After(deadline):
			return fmt.Errorf("node %s did not reach its target: %v", node, state)
		}
	}
}
