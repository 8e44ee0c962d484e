package imagecache

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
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
	storeMust(b, os.WriteFile(filepath.Join(files, "sector"), smallDisk, 0o600))
	fillBenchShell(b, files, `
		tar -cf - /usr /opt "$(go env GOROOT)" "$(go env GOMODCACHE)" 2>/dev/null | head -c `+strconv.Itoa(fillBenchBytes)+` >raw
		test "$(stat -c %s raw)" = `+strconv.Itoa(fillBenchBytes)+`
		dd if=sector of=raw conv=notrunc status=none
		qemu-img convert -f raw -O qcow2 raw os.qcow2
		truncate -s 384M raw
		qemu-img convert -f raw -O qcow2 raw part.qcow2
		rm raw`)
	mirror := httptest.NewServer(http.FileServer(http.Dir(files)))
	defer mirror.Close()

	// Packing all of the image with xz would take many minutes. Its levels are those of Debian and of CoreOS.
	for _, test := range []struct {
		name, tool, options, image string
		// The floors are for the versioned layout and for the cached one, which also computes MD5.
		floor, cachedFloor float64
	}{
		{"gzip", "gzip", "", "os.qcow2", 2.5, 2},
		{"zstd", "zstd", "", "os.qcow2", 1.5, 0},
		{"xz-one-block", "xz", "-5 -T1", "part.qcow2", 0.7, 0},
		{"xz-blocks", "xz", "-5 -T2", "part.qcow2", 1.2, 0},
		{"xz-large-blocks", "xz", "-9 -T2", "part.qcow2", 1.2, 0},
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
			ratio, cachedRatio := median("script")/median("versioned"), median("script")/median("cached")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(info.Size())/(1<<20), "packed-MiB")
			b.ReportMetric(ratio, "times-as-fast")
			b.ReportMetric(cachedRatio, "cached-times-as-fast")
			b.ReportMetric(peak, "peak-MiB")
			// Without SHA instructions the hashes take both cores, which only xz's targets allow for.
			if cpu, _ := os.ReadFile("/proc/cpuinfo"); (ratio < test.floor || cachedRatio < test.cachedFloor) && (test.tool == "xz" || strings.Contains(string(cpu), " sha_ni")) {
				b.Errorf("the fills are %.2f and %.2f times as fast as the script, and the floors %.1f and %.1f; the rounds: %v", ratio, cachedRatio, test.floor, test.cachedFloor, seconds)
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

// BenchmarkFillSparse fills raw images of 2 and 20 GiB. A sixty-fourth of each is noise, and the rest zeros.
func BenchmarkFillSparse(b *testing.B) {
	const partBytes, dataBytes = 64 << 20, 1 << 20
	part := make([]byte, partBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(part[:dataBytes])
	asDisk(part)
	fill := func(gibibytes int64) (seconds, mostStored float64) {
		dir, parts := b.TempDir(), gibibytes<<30/partBytes
		var most atomic.Int64
		mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("ETag", `"sparse"`)
			w.Header().Set("Content-Length", strconv.FormatInt(parts*partBytes, 10))
			for range parts {
				_, _ = w.Write(part)
				most.Store(max(most.Load(), storedBytes(dir)))
			}
		}))
		defer mirror.Close()
		took, peak := fillBenchProcess(b, dir, Request{SourceURL: mirror.URL + "/os.raw", Layout: bootimage.LayoutVersioned})
		stored := float64(max(most.Load(), storedBytes(dir))) / float64(parts*dataBytes)
		b.ReportMetric(took.Seconds(), fmt.Sprintf("%dGiB-s", gibibytes))
		b.ReportMetric(peak, "peak-MiB")
		return took.Seconds(), stored
	}
	for b.Loop() {
		small, _ := fill(2)
		large, stored := fill(20)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(large/small, "times-the-time")
		b.ReportMetric(stored, "disk-per-data")
		// The hundredth is for the file system's own records.
		if stored > 1.01 || large > 10*small {
			b.Errorf("the large image took %.3f times its data on the disk, and %.1f times the time of the small one", stored, large/small)
		}
	}
}
