package imagecache

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	fillBenchBytes   = 1 << 30
	fillBenchPeakMiB = 100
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
func fillBenchProcess(b *testing.B, dir, url string) (time.Duration, float64) {
	start := time.Now()
	output, err := storeProcess(b, dir, url).Output()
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
		head -c 64M os.qcow2 >part.qcow2`)
	mirror := httptest.NewServer(http.FileServer(http.Dir(files)))
	defer mirror.Close()

	// Packing all of the image with xz would take many minutes.
	for _, test := range []struct{ tool, image, extension string }{
		{"gzip", "os.qcow2", ".gz"}, {"zstd", "os.qcow2", ".zst"}, {"xz", "part.qcow2", ".xz"},
	} {
		b.Run(test.tool, func(b *testing.B) {
			packed := test.image + test.extension
			fillBenchShell(b, files, test.tool+" -k "+test.image+"; sync -f .")
			var fill, script, write time.Duration
			var peak float64
			for b.Loop() {
				dir := b.TempDir()
				script += fillBenchShell(b, dir, strings.NewReplacer("TOOL", test.tool, "PACKED", packed, "IMAGE", test.image).Replace(
					"curl -fsS --noproxy '*' -o PACKED "+mirror.URL+"/PACKED; TOOL -d PACKED; rm -f PACKED; md5sum IMAGE >md5; sync IMAGE md5 ."))
				took, used := fillBenchProcess(b, dir, mirror.URL+"/"+packed)
				fill, peak = fill+took, max(peak, used)
				write += fillBenchShell(b, dir, "dd bs=1M conv=fsync of=plain if="+test.image)
				cached := "images/" + test.image + "/cached-" + test.image
				fillBenchShell(b, dir, "cmp plain "+cached+"; grep -qFf "+cached+".md5sum md5")
				storeMust(b, os.RemoveAll(dir))
			}
			info, err := os.Stat(filepath.Join(files, packed))
			storeMust(b, err)
			b.ReportMetric(float64(info.Size())/(1<<20), "packed-MiB")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(fill.Seconds()/float64(b.N), "fill-s")
			b.ReportMetric(script.Seconds()/float64(b.N), "script-s")
			b.ReportMetric(write.Seconds()/float64(b.N), "plain-write-s")
			b.ReportMetric(script.Seconds()/fill.Seconds(), "times-as-fast")
			b.ReportMetric(peak, "peak-MiB")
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
		_, peak := fillBenchProcess(b, dir, mirror.URL+"/os.img.gz")
		fillBenchShell(b, dir, `test "$(stat -c %s images/os.img/cached-os.img)" = $((10 << 30))`)
		b.ReportMetric(peak, "peak-MiB")
	}
}
