package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Usage is what the provider's processes used, without Terraform's share.
type Usage struct {
	// CPU is the user and system time of all of them.
	CPU time.Duration
	// PeakMiB is the resident memory of the largest.
	PeakMiB float64
}

// Meter makes the workspace measure its provider, on Linux. The function that it returns gives
// the usage so far. As after PluginDir, the workspace needs an init.
func (w *Workspace) Meter() func() Usage {
	w.t.Helper()
	installed, err := filepath.Glob(filepath.Join(w.PluginDir("metalseed/ironic"), "*", "metalseed", "ironic", "*", "*", "*"))
	if err != nil || len(installed) != 1 {
		w.t.Fatalf("looking for the installed provider: %v, %v", installed, err)
	}
	// It is a hard link to the binary that all tests share.
	if err := os.Remove(installed[0]); err != nil {
		w.t.Fatal(err)
	}
	build := exec.CommandContext(w.t.Context(), "go", "build", "-buildvcs=false", "-o", installed[0], "./internal/test/testbed/meter")
	build.Dir = Root()
	if out, err := build.CombinedOutput(); err != nil {
		w.t.Fatalf("building the meter: %v\n%s", err, out)
	}
	reports := &Workspace{Dir: w.t.TempDir(), t: w.t}
	w.Env = append(w.Env, "METER_PROGRAM="+ProviderBinary(w.t), "METER_REPORTS="+reports.Dir)

	return func() (total Usage) {
		w.t.Helper()
		files, err := os.ReadDir(reports.Dir)
		if err != nil || len(files) == 0 {
			w.t.Fatalf("no provider was measured: %v", err)
		}
		for _, file := range files {
			var nanoseconds, peakKiB int64
			if _, err := fmt.Sscan(reports.Read(file.Name()), &nanoseconds, &peakKiB); err != nil {
				w.t.Fatalf("a provider ended without being measured: %v", err)
			}
			total.CPU += time.Duration(nanoseconds)
			total.PeakMiB = max(total.PeakMiB, float64(peakKiB)/1024)
		}
		return total
	}
}
