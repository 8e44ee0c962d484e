package fakeironic_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// BenchmarkPollFleet is the request that a watcher repeats, on 1,000 nodes.
func BenchmarkPollFleet(b *testing.B) {
	fake := fakeironic.New(fakeironic.Options{})
	call := func(status int, method, path, body string) {
		req := httptest.NewRequestWithContext(b.Context(), method, path, strings.NewReader(body))
		req.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
		recorder := httptest.NewRecorder()
		if fake.ServeHTTP(recorder, req); recorder.Code != status {
			b.Fatalf("%s %s: %d %s", method, path, recorder.Code, recorder.Body)
		}
	}
	for range 1000 {
		call(http.StatusCreated, http.MethodPost, "/v1/nodes", `{"driver":"fake-hardware"}`)
	}
	for b.Loop() {
		call(http.StatusOK, http.MethodGet, "/v1/nodes?fields=uuid,provision_state,target_provision_state,last_error,reservation,provision_updated_at", "")
	}
}
