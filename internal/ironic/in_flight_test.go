package ironic

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func TestRequestsInFlightAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 100, fakeironic.Options{})
		var mu sync.Mutex
		var open, peak int
		count := func(change int) {
			mu.Lock()
			defer mu.Unlock()
			open += change
			peak = max(peak, open)
		}
		rig.onReply = func(*http.Request) error {
			count(1)
			defer count(-1)
			time.Sleep(time.Second)
			return nil
		}
		forEachNode(t, rig.nodes, func(uuid string) error { return rig.StartMaintenance(t.Context(), uuid, "") })
		if peak != 16 {
			t.Errorf("%d requests were open at once, want 16", peak)
		}
	})
}

func TestConnectionsAreReusedAfterAnyReply(t *testing.T) {
	t.Parallel()
	rig := newFleetRig(t, 10, fakeironic.Options{})
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(rig.fake)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	httpClient, err := web.NewClient(web.TLS{})
	if err != nil {
		t.Fatal(err)
	}
	client := New(Config{Endpoint: server.URL + "/v1/", HTTP: httpClient})

	for _, uuid := range rig.nodes {
		_, absent := client.Nodes().Get(t.Context(), "absent")
		_, err := client.Nodes().Get(t.Context(), uuid)
		if err := errors.Join(err, client.StartMaintenance(t.Context(), uuid, "")); err != nil || KindOf(absent) != NotFound {
			t.Fatal(err, absent)
		}
	}
	if got := connections.Load(); got != 1 {
		t.Errorf("30 requests in turn opened %d connections, want 1", got)
	}
}
