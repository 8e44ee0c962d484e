package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

const progressLineInterval = 5 * time.Second

// progressDisplay shows one download.
type progressDisplay interface {
	report(imagecache.Progress)
	end()
}

func newProgressDisplay(out io.Writer, label string) progressDisplay {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progressBar{out: out, label: label}
	}
	return &progressLines{out: out, label: label}
}

type progressBar struct {
	out   io.Writer
	label string
	// bar is nil until a download starts.
	bar  *progressbar.ProgressBar
	last imagecache.Progress
}

func (p *progressBar) report(progress imagecache.Progress) {
	// A download that starts again, perhaps of another size, gets a new bar.
	if p.bar == nil || progress.Total != p.last.Total || progress.Downloaded < p.last.Downloaded {
		p.end()
		p.bar = progressbar.NewOptions64(progress.Total,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(p.label),
			progressbar.OptionShowBytes(true),
			progressbar.OptionUseIECUnits(true),
			progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0),
		)
	}
	p.last = progress
	_ = p.bar.Set64(progress.Downloaded)
}

func (p *progressBar) end() {
	if p.bar != nil {
		_, _ = fmt.Fprintln(p.out)
	}
}

type progressLines struct {
	out     io.Writer
	label   string
	printed time.Time
}

func (p *progressLines) report(progress imagecache.Progress) {
	if time.Since(p.printed) < progressLineInterval {
		return
	}
	p.printed = time.Now()
	downloaded := byteSize(progress.Downloaded).String()
	if progress.Total >= 0 {
		downloaded += " of " + byteSize(progress.Total).String()
	}
	_, _ = fmt.Fprintf(p.out, "%s: downloaded %s, wrote %s\n", p.label, downloaded, byteSize(progress.Written))
}

func (*progressLines) end() {}
