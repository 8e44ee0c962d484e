package testbed

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// throughProxy returns the status of a request, or 0 if no reply came.
func throughProxy(t *testing.T, ironic *Ironic, method, path, body string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, ironic.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-OpenStack-Ironic-API-Version", "1.69")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestFaultsApplyInOrderAndRunOut(t *testing.T) {
	t.Parallel()
	ironic := New(t)
	name := ironic.Name("host")
	create := func() int {
		return throughProxy(t, ironic, http.MethodPost, "/v1/nodes", `{"driver":"fake-hardware","name":"`+name+`"}`)
	}
	ironic.Inject(Fault{Method: http.MethodPost, Status: http.StatusServiceUnavailable, Times: 2})
	ironic.Inject(Fault{Method: http.MethodPost, LoseReply: true, Times: 1})

	got := []int{create(), create(), create(), create()}
	if want := []int{503, 503, 0, 409}; !slices.Equal(got, want) {
		t.Errorf("statuses: got %v, want %v", got, want)
	}
	if lost := ironic.Requests()[2]; lost.Status != http.StatusCreated {
		t.Errorf("the lost reply is recorded as %d, want 201", lost.Status)
	}
}

func TestVerbsAreThoseAcceptedThroughTheProxy(t *testing.T) {
	t.Parallel()
	ironic := New(t)
	name := ironic.Name("host")
	throughProxy(t, ironic, http.MethodPost, "/v1/nodes", `{"driver":"fake-hardware","name":"`+name+`"}`)
	path := "/v1/nodes/" + ironic.Node(name).Text("uuid") + "/states/provision"
	throughProxy(t, ironic, http.MethodPut, path, `{"target":"provide"}`)
	throughProxy(t, ironic, http.MethodPut, path, `{"target":"manage"}`)
	if err := ironic.AwaitTarget(name); err != nil {
		t.Fatal(err)
	}
	ironic.Provision(name, "inspect")

	if got := ironic.Verbs(name); !slices.Equal(got, []string{"manage"}) {
		t.Errorf("accepted verbs: got %v, want only manage", got)
	}
	if got := len(ironic.VerbRequests(name)); got != 2 {
		t.Errorf("got %d provision requests, want 2", got)
	}
}
