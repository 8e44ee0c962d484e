package acceptance_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const firstRelease = "5474902"

// BenchmarkPlan times the empty plan of 200 deployed hosts, in turn with this build and with the
// first release, which it builds from the checkout's history. That release also writes the state.
func BenchmarkPlan(b *testing.B) {
	const hosts, rounds = 200, 3
	older := b.TempDir()
	build := exec.CommandContext(b.Context(), "sh", "-ec", `git archive "$0" | tar -x -C "$1"; cd "$1"; go build -o bin/terraform-provider-ironic .`, firstRelease, older)
	build.Dir = testbed.Root()
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("building commit %s: %v\n%s", firstRelease, err, out)
	}
	ironic := testbed.FakeOnly(b, "it times the provider, and not Ironic", fakeironic.Options{})
	w := workspace(b, fleetConfig(ironic, filledCache(b), hosts))
	thisBuild := w.Read(".terraformrc")
	thatRelease := strings.Replace(thisBuild, filepath.Dir(testbed.ProviderBinary(b)), filepath.Join(older, "bin"), 1)
	w.Write(".terraformrc", thatRelease)
	w.Run("apply", "-auto-approve", "-parallelism=100", "-compact-warnings")

	took := map[string]time.Duration{}
	for b.Loop() {
		for range rounds {
			for _, provider := range []string{thatRelease, thisBuild} {
				w.Write(".terraformrc", provider)
				start := time.Now()
				w.Run("plan", "-detailed-exitcode")
				took[provider] += time.Since(start)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[thisBuild].Seconds()/float64(rounds*b.N), "plan-s")
	b.ReportMetric(took[thatRelease].Seconds()/float64(rounds*b.N), "first-release-s")
	b.ReportMetric(took[thatRelease].Seconds()/took[thisBuild].Seconds(), "times-as-fast")
}
