package testbed

import (
	"context"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
)

// The real Ironic sleeps twice in a deploy and in an undeploy. Of cleanings, only one with BIOS
// settings takes time there.
const slowConf = "[fake]\ndeploy_delay = 3\nbios_delay = 4\n"

var slowIronic *realironic.Server

var startSlowIronic = sync.OnceValues(func() (*realironic.Server, error) {
	var err error
	slowIronic, err = realironic.Start(context.Background(), filepath.Join(scratch, "slow-ironic"), slowConf)
	return slowIronic, err
})

func stopSlowIronic() {
	if slowIronic != nil {
		slowIronic.Stop()
	}
}

// NewSlow is New with cleanings, deploys and undeploys that take a few seconds.
func NewSlow(t testing.TB) *Ironic {
	t.Helper()
	if !realironic.Wanted() {
		return newFake(t, fakeironic.Options{StepTimes: map[fakeironic.Step]time.Duration{
			fakeironic.StepClean: 2 * time.Second, fakeironic.StepDeploy: 4 * time.Second, fakeironic.StepUndeploy: 2 * time.Second,
		}}, Front{})
	}
	server, err := startSlowIronic()
	if err != nil {
		t.Fatal(err)
	}
	return newIronic(t, server.URL, Front{})
}
