package imagecache

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// downloadStep is one answer of a scripted mirror.
type downloadStep struct {
	answer http.HandlerFunc
	// cut, if set, is where the body breaks off, or stalls.
	cut   int64
	stall bool
}

// downloadScript answers in memory, so that pauses take no time. It repeats its last step.
type downloadScript struct {
	steps  []downloadStep
	ranges []string
}

func (s *downloadScript) RoundTrip(r *http.Request) (*http.Response, error) {
	step := s.steps[min(len(s.ranges), len(s.steps)-1)]
	s.ranges = append(s.ranges, r.Header.Get("Range"))
	recorder := httptest.NewRecorder()
	step.answer(recorder, r)
	response := recorder.Result()
	end := iotest.ErrReader(io.ErrUnexpectedEOF)
	if step.stall {
		reader, writer := io.Pipe()
		ctx := r.Context()
		context.AfterFunc(ctx, func() { _ = writer.CloseWithError(context.Cause(ctx)) })
		end = reader
	}
	if step.cut > 0 || step.stall {
		response.Body = io.NopCloser(io.MultiReader(io.LimitReader(response.Body, step.cut), end))
	}
	return response, nil
}

func downloadStore(t *testing.T, steps ...downloadStep) (Store, *downloadScript) {
	script := &downloadScript{steps: steps}
	return Store{Dir: t.TempDir(), HTTP: &http.Client{Transport: script}}, script
}

func downloadBusy(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

var downloadRequest = Request{SourceURL: "http://me:secret@mirror.example/os.img?sig=secret"}

func TestDownloadResumesOrStartsAgain(t *testing.T) {
	image := storeImage(1, 9000)
	file, old := storeFile(storePack(t, ".gz", image)), storeFile(storePack(t, ".gz", storeImage(2, 9000)))
	ignoring := func(header string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { r.Header.Del(header); file(w, r) }
	}
	dated := func(modified time.Time) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `W/"weak"`)
			http.ServeContent(w, r, "", modified, bytes.NewReader(image))
		}
	}
	// This mirror has other bytes of the same length, and says nothing of their version.
	anonymous := func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-Range")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(image))
	}
	again := []string{"", "bytes=100-", ""}
	for name, test := range map[string]struct {
		steps []downloadStep
		want  []string
	}{
		"cut often": {
			append(slices.Repeat([]downloadStep{{answer: file, cut: 1}}, 6), downloadStep{answer: file}),
			[]string{"", "bytes=1-", "bytes=2-", "bytes=3-", "bytes=4-", "bytes=5-", "bytes=6-"},
		},
		"stalled":               {[]downloadStep{{answer: file, cut: 100, stall: true}, {answer: file}}, again[:2]},
		"busy":                  {[]downloadStep{{answer: downloadBusy}, {answer: file}}, []string{"", ""}},
		"changed":               {[]downloadStep{{answer: old, cut: 100}, {answer: file}}, again},
		"ignores Range":         {[]downloadStep{{answer: file, cut: 100}, {answer: ignoring("Range")}}, again},
		"ignores If-Range":      {[]downloadStep{{answer: old, cut: 100}, {answer: ignoring("If-Range")}}, again},
		"206 with no validator": {[]downloadStep{{answer: storeFile(storeImage(2, 9000)), cut: 100}, {answer: anonymous}}, again},
		"date only":             {[]downloadStep{{answer: dated(time.Unix(9, 0)), cut: 100}, {answer: dated(time.Unix(9, 0))}}, again[:2]},
		"no validator":          {[]downloadStep{{answer: dated(time.Time{}), cut: 100}, {answer: dated(time.Time{})}}, []string{"", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, script := downloadStore(t, test.steps...)
				storeFills(t, store, downloadRequest, image)
				storeLeaves(t, store, storeOneImage...)
				if !slices.Equal(script.ranges, test.want) {
					t.Errorf("ranges = %q, want %q", script.ranges, test.want)
				}
			})
		})
	}
}

func TestDownloadResumesInALaterRunOnlyIfIntact(t *testing.T) {
	image := storeImage(1, 9000)
	file := storeFile(storePack(t, ".zst", image))
	for damaged, want := range map[bool]string{false: "bytes=1000-", true: ""} {
		synctest.Test(t, func(t *testing.T) {
			store, script := downloadStore(t, downloadStep{answer: file, cut: 1000}, downloadStep{answer: downloadBusy})
			storeRefuses(t, store, downloadRequest, "503")
			storeLeaves(t, store, downloadSuffix, resumeSuffix)
			if damaged {
				names, _ := filepath.Glob(filepath.Join(store.Dir, MetadataDir, "*"+downloadSuffix))
				storeMust(t, errors.Join(os.Truncate(names[0], 0), os.Truncate(names[0], 1000)))
			}
			*script = downloadScript{steps: []downloadStep{{answer: file}}}
			storeFills(t, store, downloadRequest, image)
			storeLeaves(t, store, storeOneImage...)
			if !slices.Equal(script.ranges, []string{want}) {
				t.Errorf("ranges = %q, want %q", script.ranges, want)
			}
		})
	}
}

func TestDownloadGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, script := downloadStore(t, downloadStep{answer: storeFile(storeImage(1, 9000)), stall: true})
		storeRefuses(t, store, downloadRequest, "sent nothing for 1m")
		storeLeaves(t, store)
		if len(script.ranges) != mirrorTries {
			t.Errorf("%d requests", len(script.ranges))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := store.Fill(ctx, downloadRequest, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("past the deadline, Fill = %v", err)
		}
	})
}
