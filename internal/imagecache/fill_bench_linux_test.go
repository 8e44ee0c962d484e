package imagecache

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const (
	fillBenchBytes   = 1 << 30
	fillBenchPeakMiB = 200
	fillBenchRounds  = 3
)

func fillBenchShell(b *testing.B, dir, script string) time.Duration {
	b.Helper()
	command := exec.CommandContext(b.Context(), "sh", "-ec", script)
	command.Dir = dir
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, output)
	}
	return time.Since(start)
}

// fillBenchProcess returns the time and the peak MiB of one fill in a process of its own.
func fillBenchProcess(b *testing.B, dir string, request Request) (time.Duration, float64) {
	start := time.Now()
	output, err := storeProcess(b, dir, request).Output()
	took := time.Since(start)
	if err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	peak, err := strconv.ParseFloat(string(output), 64)
	storeMust(b, err)
	if peak /= 1024; peak > fillBenchPeakMiB {
		b.Errorf("the fill took %.0f MiB", peak)
	}
	return took, peak
}

// BenchmarkFill compares a fill with a script of three passes, on a qcow2 image of this machine's files.
func BenchmarkFill(b *testing.B) {
	files := b.TempDir()
	fillBenchShell(b, files, `
		tar -cf - /usr /opt "$(go env GOROOT)" "$(go env GOMODCACHE)" 2>/dev/null | head -c `+strconv.Itoa(fillBenchBytes)+` >raw
		test "$(stat -c %s raw)" = `+strconv.Itoa(fillBenchBytes)+`
		qemu-img convert -f raw -O qcow2 raw os.qcow2
		rm raw
		head -c 384M os.qcow2 >part.qcow2`)
	mirror := httptest.NewServer(http.FileServer(http.Dir(files)))
	defer mirror.Close()

	// Packing all of the image with xz would take many minutes. Its levels are those of Debian and of CoreOS.
	for _, test := range []struct {
		name, tool, options, image string
		floor                      float64
	}{
		{"gzip", "gzip", "", "os.qcow2", 2.5},
		{"zstd", "zstd", "", "os.qcow2", 1.5},
		{"xz-one-block", "xz", "-5 -T1", "part.qcow2", 1},
		{"xz-blocks", "xz", "-5 -T2", "part.qcow2", 1.3},
		{"xz-large-blocks", "xz", "-9 -T2", "part.qcow2", 1.3},
	} {
		b.Run(test.name, func(b *testing.B) {
			words := strings.NewReplacer("TOOL", test.tool, "OPTIONS", test.options, "IMAGE", test.image, "URL", mirror.URL)
			fillBenchShell(b, files, words.Replace("TOOL OPTIONS <IMAGE >packed; sha256sum packed >SHA256SUMS; sync -f ."))
			requests := map[string]Request{
				"versioned": {SourceURL: mirror.URL + "/packed", ChecksumListURL: mirror.URL + "/SHA256SUMS", Layout: bootimage.LayoutVersioned},
				"cached":    {SourceURL: mirror.URL + "/packed"},
			}
			seconds, peak := map[string][]float64{}, 0.0
			for b.Loop() {
				for range fillBenchRounds {
					dir := b.TempDir()
					timed := func(name string, took time.Duration) { seconds[name] = append(seconds[name], took.Seconds()) }
					timed("script", fillBenchShell(b, dir, words.Replace(
						"curl -fsS --noproxy '*' -o packed URL/packed; TOOL -d <packed >IMAGE; rm packed; sha256sum IMAGE >sum; sync IMAGE sum .")))
					for layout, request := range requests {
						took, used := fillBenchProcess(b, filepath.Join(dir, layout), request)
						timed(layout, took)
						peak = max(peak, used)
						fillBenchShell(b, dir, words.Replace("cmp IMAGE "+layout+"/images/*/*packed; grep -qFf "+layout+"/images/*/*.sha256sum sum"))
					}
					timed("plain-write", fillBenchShell(b, dir, words.Replace("dd bs=1M conv=fsync of=plain if=IMAGE")))
					storeMust(b, os.RemoveAll(dir))
				}
			}
			median := func(name string) float64 { return slices.Sorted(slices.Values(seconds[name]))[len(seconds[name])/2] }
			for name := range seconds {
				b.ReportMetric(median(name), name+"-s")
			}
			info, err := os.Stat(filepath.Join(files, "packed"))
			storeMust(b, err)
			ratio := median("script") / median("versioned")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(info.Size())/(1<<20), "packed-MiB")
			b.ReportMetric(ratio, "times-as-fast")
			b.ReportMetric(peak, "peak-MiB")
			// Without SHA instructions the hashes take both cores, which only xz's targets allow for.
			if cpu, _ := os.ReadFile("/proc/cpuinfo"); ratio < test.floor && (test.tool == "xz" || strings.Contains(string(cpu), " sha_ni")) {
				b.Errorf("the fill is %.2f times as fast as the script, under the floor of %.1f; the rounds: %v", ratio, test.floor, seconds)
			}
		})
	}
}

// BenchmarkFillMemory streams 10 GiB, an eighth of it noise and the rest zeros, as many gzip members.
func BenchmarkFillMemory(b *testing.B) {
	const memberBytes = 64 << 20
	member := storePack(b, ".gz", append(storeImage(1, memberBytes/8), make([]byte, memberBytes/8*7)...))
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"large"`)
		for range 10 * fillBenchBytes / memberBytes {
			_, _ = w.Write(member)
		}
	}))
	defer mirror.Close()
	for b.Loop() {
		dir := b.TempDir()
		_, peak := fillBenchProcess(b, dir, Request{SourceURL: mirror.URL + "/os.img.gz"})
		fillBenchShell(b, dir, `test "$(stat -c %s images/os.img/cached-os.img)" = $((10 << 30))`)
		b.ReportMetric(peak, "peak-MiB")
	}
}
