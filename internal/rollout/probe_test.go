package rollout

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func TestProbeGivesTheAnswerAndNoSecret(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("/good", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("/bad", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no\nleader", http.StatusServiceUnavailable)
	})
	routes.Handle("/moved", http.RedirectHandler("/good", http.StatusFound))
	plain, private, closed := httptest.NewServer(routes), httptest.NewTLSServer(routes), httptest.NewServer(routes)
	defer plain.Close()
	defer private.Close()
	closed.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}))

	for _, row := range []struct {
		check Check
		want  string
	}{
		{Check{URL: plain.URL + "/good"}, "<nil>"},
		{Check{URL: plain.URL + "/bad?token=secret"}, "503 Service Unavailable: no leader"},
		{Check{URL: plain.URL + "/moved"}, "302 Found"},
		{Check{URL: closed.URL + "?token=secret"}, "refused"},
		{Check{URL: private.URL + "/good"}, "certificate"},
		{Check{URL: private.URL + "/good", TLS: web.TLS{CACert: ca}}, "<nil>"},
		{Check{URL: private.URL + "/good", TLS: web.TLS{Insecure: true}}, "<nil>"},
		{Check{TCP: plain.Listener.Addr().String()}, "<nil>"},
		{Check{TCP: closed.Listener.Addr().String()}, "refused"},
		{Check{Command: []string{"test", "$(no shell); *", "=", "$(no shell); *"}}, "<nil>"},
		{Check{Command: []string{"sh", "-c", `echo "$IRONIC_NODE_NAME $IRONIC_NODE_UUID"; false`}}, "h uuid"},
		{Check{Command: []string{"sh", "-c", "seq 100000; echo not yet >&2; exit 3", "secret"}}, "100000 not yet"},
		{Check{Command: []string{"sh", "-c", "yes evicting | head -n 1000; false"}}, "exit status 1: ... evicting evicting"},
	} {
		if got := fmt.Sprint((&Coordinator{Probe: Probe, Commands: Processes{}}).probe(t.Context(), "h", "uuid", row.check, 1)); !strings.Contains(got, row.want) || strings.Contains(got, "secret") || len(got) > 2*answerBytes {
			t.Errorf("%+v: got %q, want %q", row.check, got, row.want)
		}
	}
}
