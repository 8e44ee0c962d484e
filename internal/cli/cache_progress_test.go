package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

func TestByteSize(t *testing.T) {
	for text, want := range map[string]byteSize{
		"1": 1, "4k": 4096, "1.5 GiB": 3 << 29, " 20GB\r\n": 20 << 30, "2T": 2 << 40, "500mib": 500 << 20,
		"": 0, "0": 0, "-1": 0, "1e3": 0, "1iB": 0, "9999999T": 0,
	} {
		var got byteSize
		if err := got.Set(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func TestProgressLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		display := newProgressDisplay(&out, "image")
		display.report(imagecache.Progress{Downloaded: 512, Total: 1 << 30, Written: 1536})
		display.report(imagecache.Progress{Downloaded: 513, Total: 1 << 30})
		time.Sleep(progressLineInterval)
		display.report(imagecache.Progress{Downloaded: 1 << 20, Total: -1, Written: 3 << 20})
		display.end()
		if want := "image: downloaded 512 B of 1 GiB, wrote 1.5 KiB\nimage: downloaded 1 MiB, wrote 3 MiB\n"; out.String() != want {
			t.Errorf("got %q", &out)
		}
	})
}

func TestProgressBarFollowsADownloadThatStartsAgain(t *testing.T) {
	var out strings.Builder
	bar := &progressBar{out: &out, label: "image"}
	bar.report(imagecache.Progress{Downloaded: 900, Total: -1})
	bar.report(imagecache.Progress{Downloaded: 50, Total: 100})
	bar.report(imagecache.Progress{Downloaded: 100, Total: 100})
	bar.end()
	if got := out.String(); !strings.Contains(got, "image 100%") || strings.Count(got, "\n") != 2 {
		t.Errorf("got %q", got)
	}
}
