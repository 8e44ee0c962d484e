package testbed

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Request is one exchange that went through the proxy.
type Request struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         string
	// Status and Reply are the answer, even if a fault then lost it.
	Status int
	Reply  string
}

// Microversion returns the API version that the request asked for, in either header.
func (r Request) Microversion() string {
	return cmp.Or(r.Header.Get("X-OpenStack-Ironic-API-Version"),
		strings.TrimPrefix(r.Header.Get("OpenStack-API-Version"), "baremetal "))
}

// Verb returns the provision verb that the request carries, or "".
func (r Request) Verb() string {
	if !r.matches(http.MethodPut, "/states/provision") {
		return ""
	}
	return ParseObject(r.Body).Text("target")
}

func (i *Ironic) record(request Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.requests = append(i.requests, request)
}

// Requests returns all that the proxy has answered, in order. Calls made by hand are not among them.
func (i *Ironic) Requests() []Request {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.requests)
}

// RequestsTo returns the requests with this method and end of path. Empty matches all.
func (i *Ironic) RequestsTo(method, pathSuffix string) []Request {
	return slices.DeleteFunc(i.Requests(), func(r Request) bool { return !r.matches(method, pathSuffix) })
}

// Writes returns the requests that try to change something.
func (i *Ironic) Writes() []Request {
	return slices.DeleteFunc(i.Requests(), func(r Request) bool {
		return r.Method == http.MethodGet || r.Method == http.MethodHead
	})
}

// VerbRequests returns every provision request for a node, refused ones too. The node is a UUID,
// or the name that it was created with through the proxy; it may have been deleted since.
func (i *Ironic) VerbRequests(node string) []Request {
	ids := []string{node}
	for _, create := range i.RequestsTo(http.MethodPost, "/v1/nodes") {
		if created := ParseObject(create.Reply); created.Text("name") == node {
			ids = append(ids, created.Text("uuid"))
		}
	}
	return slices.DeleteFunc(i.Requests(), func(r Request) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			return r.matches(http.MethodPut, "/nodes/"+id+"/states/provision")
		})
	})
}

// Verbs returns the provision verbs that Ironic accepted for a node, in order.
func (i *Ironic) Verbs(node string) []string {
	var verbs []string
	for _, request := range i.VerbRequests(node) {
		if request.Status == http.StatusAccepted {
			verbs = append(verbs, request.Verb())
		}
	}
	return verbs
}
