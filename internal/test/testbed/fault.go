package testbed

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// Fault makes the proxy spoil requests, in front of the fake and the real Ironic alike.
type Fault struct {
	// Method and PathSuffix choose the requests. Empty matches all.
	Method, PathSuffix string
	// When, if set, narrows the choice. Calls to it never overlap, and it must not use the Ironic.
	When func(Request) bool
	// Before and After, if set, hold the request up: before Ironic gets it, and before the client
	// gets the reply.
	Before, After func()
	// Reset resets the connection, and Ironic never sees the request.
	Reset bool
	// Status, if set, is answered in Ironic's place: with Body if that is set, else with Message
	// in Ironic's error format.
	Status        int
	Message, Body string
	// Foreign makes that answer a gateway's, which lacks Ironic's headers. Header adds to them.
	Foreign bool
	Header  http.Header
	// LoseReply cuts the connection instead of answering. Without Status, Ironic still acts.
	LoseReply bool
	// Times is how many requests to spoil. Zero spoils all, until ClearFaults.
	Times int
}

// Inject adds a fault. Of those that match a request, the oldest that is not used up applies.
func (i *Ironic) Inject(fault Fault) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.faults = append(i.faults, &fault)
}

// ClearFaults removes the faults that Inject added.
func (i *Ironic) ClearFaults() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.faults = nil
}

// takeFault returns the zero Fault when the request is to pass.
func (i *Ironic) takeFault(request Request) Fault {
	i.mu.Lock()
	defer i.mu.Unlock()
	for n, fault := range i.faults {
		if !request.matches(fault.Method, fault.PathSuffix) || (fault.When != nil && !fault.When(request)) {
			continue
		}
		if fault.Times == 1 {
			i.faults = append(i.faults[:n], i.faults[n+1:]...)
		} else if fault.Times > 1 {
			fault.Times--
		}
		return *fault
	}
	return Fault{}
}

func (r Request) matches(method, pathSuffix string) bool {
	return (method == "" || method == r.Method) && strings.HasSuffix(r.Path, pathSuffix)
}

func (f Fault) reply() reply {
	answer := errorReply(f.Status, f.Message)
	if f.Body != "" {
		answer = jsonReply(f.Status, f.Body)
	}
	if !f.Foreign {
		answer.header.Set("X-OpenStack-Ironic-API-Maximum-Version", fakeironic.DefaultMaxVersion)
	}
	maps.Copy(answer.header, f.Header)
	return answer
}

// errorReply nests JSON in a JSON string, as Ironic does.
func errorReply(status int, message string) reply {
	inner, _ := json.Marshal(Object{"faultcode": "Client", "faultstring": message, "debuginfo": nil})
	outer, _ := json.Marshal(Object{"error_message": string(inner)})
	return jsonReply(status, string(outer))
}
