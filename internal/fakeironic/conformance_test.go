package fakeironic_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
)

// A rescue that never ends holds a lock for as long as a scenario needs.
const realConfig = `
[fake]
rescue_delay = 3600
[conductor]
node_locked_retry_attempts = 1
sync_power_state_interval = 0
`

// TestConformance runs on the fake, or with IRONIC_TEST_TARGET=real on a real Ironic. The
// scenarios share one server, so each uses names of its own.
func TestConformance(t *testing.T) {
	url := startTarget(t)
	for name, scenario := range map[string]func(client){
		"versions": versions, "drivers": drivers, "enrolment": enrolment, "masking": masking,
		"patching": patching, "listing": listing, "traits": traits,
		"lifecycle": lifecycle, "deployed node": deployedNode, "maintenance": maintenance, "locks": locks,
		"cleaning": manualCleaning, "adoption": adoption, "power": power, "validation": validation,
		"ports": ports, "port groups": portGroups, "allocations": allocations, "backfill": backfill,
		"history": history, "deploy templates": deployTemplates, "VIFs on noop": vifsOnNoop,
	} {
		t.Run(name, func(t *testing.T) { scenario(client{t, http.DefaultTransport, url, "1.82"}) })
	}
}

func startTarget(t *testing.T) string {
	if realironic.Wanted() {
		server, err := realironic.Start(t.Context(), t.TempDir(), realConfig)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(server.Stop)
		return server.URL
	}
	server := httptest.NewServer(fakeironic.New(fakeironic.Options{
		MaxVersion: "1.82",
		StepTimes:  map[fakeironic.Step]time.Duration{fakeironic.StepRescue: time.Hour},
	}))
	t.Cleanup(server.Close)
	return server.URL
}
