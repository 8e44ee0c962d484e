package imagecache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

var remoteImage = string(storeImage(1, 2<<20))

// heldMirror sends half of remoteImage, and the rest once finish is called.
type heldMirror struct {
	request   Request
	downloads atomic.Int32
	started   chan struct{}
	finish    func()
}

func newHeldMirror(t *testing.T) *heldMirror {
	t.Helper()
	finished := make(chan struct{})
	mirror := &heldMirror{started: make(chan struct{}, 16), finish: sync.OnceFunc(func() { close(finished) })}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mirror.downloads.Add(1)
		w.Header().Set("Content-Length", fmt.Sprint(len(remoteImage)))
		_, _ = io.WriteString(w, remoteImage[:len(remoteImage)/2])
		mirror.started <- struct{}{}
		select {
		case <-finished:
			_, _ = io.WriteString(w, remoteImage[len(remoteImage)/2:])
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	mirror.request = Request{SourceURL: server.URL + "/os.qcow2?signature=hunter2", Layout: bootimage.LayoutCached, User: "test"}
	return mirror
}

func expectRemoteImage(t *testing.T, entry Entry, err error) {
	t.Helper()
	if err != nil || entry.Size != int64(len(remoteImage)) || entry.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(remoteImage))) {
		t.Errorf("got %+v, %v", entry, err)
	}
}

func TestRemoteFillsLooksAndReleases(t *testing.T) {
	mirror := newHeldMirror(t)
	url, _ := startCacheServer(t, "127.0.0.1:0", t.TempDir(), serveToken)
	remote := Remote{URL: url + "/", Token: serveToken + "\n"}

	// The download ends only if progress arrives while it runs.
	var last Progress
	entry, err := remote.Fill(t.Context(), mirror.request, func(progress Progress) {
		last = progress
		mirror.finish()
	})
	expectRemoteImage(t, entry, err)
	if size := int64(len(remoteImage)); last != (Progress{Downloaded: size, Total: size, Written: size}) {
		t.Errorf("the last progress is %+v", last)
	}
	entry, err = remote.Look(t.Context(), mirror.request)
	expectRemoteImage(t, entry, err)
	if got := askCacheServer(t, "GET", url+"/images/os.qcow2/cached-os.qcow2", ""); got.body != remoteImage {
		t.Errorf("the image is served as %d, with %d bytes", got.status, len(got.body))
	}

	if err := remote.Release(t.Context(), mirror.request); err != nil {
		t.Fatal(err)
	}
	if _, err := remote.Look(t.Context(), mirror.request); !errors.Is(err, ErrNotCached) {
		t.Errorf("after the release: got %v", err)
	}
}

// leaveRemoteFill starts a fill and stops waiting for it.
func leaveRemoteFill(t *testing.T, remote Remote, mirror *heldMirror) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-mirror.started
		cancel()
	}()
	if _, err := remote.Fill(ctx, mirror.request, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestRemoteFillOutlivesItsRequestAndIsShared(t *testing.T) {
	mirror := newHeldMirror(t)
	url, _ := startCacheServer(t, "127.0.0.1:0", t.TempDir(), serveToken)
	remote := Remote{URL: url, Token: serveToken}
	leaveRemoteFill(t, remote, mirror)

	// Each sees the progress of the one download, which a job of its own would not.
	var joined, ended sync.WaitGroup
	joined.Add(3)
	for range 3 {
		join := sync.OnceFunc(joined.Done)
		ended.Go(func() {
			defer join()
			entry, err := remote.Fill(t.Context(), mirror.request, func(Progress) { join() })
			expectRemoteImage(t, entry, err)
		})
	}
	joined.Wait()
	mirror.finish()
	ended.Wait()
	if got := mirror.downloads.Load(); got != 1 {
		t.Errorf("%d downloads", got)
	}
}

func TestRemoteReleaseStopsTheFill(t *testing.T) {
	mirror := newHeldMirror(t)
	url, _ := startCacheServer(t, "127.0.0.1:0", t.TempDir(), serveToken)
	remote := Remote{URL: url, Token: serveToken}
	leaveRemoteFill(t, remote, mirror)
	if err := remote.Release(t.Context(), mirror.request); err != nil {
		t.Fatal(err)
	}
	mirror.finish()
	if _, err := remote.Look(t.Context(), mirror.request); !errors.Is(err, ErrNotCached) {
		t.Errorf("got %v", err)
	}
}

func TestRemoteFillWaitsForTheServerAndSurvivesItsRestart(t *testing.T) {
	mirror, dir := newHeldMirror(t), t.TempDir()
	url, stop := startCacheServer(t, "127.0.0.1:0", dir, serveToken)
	stop()
	refused := make(chan struct{})
	refuse := sync.OnceFunc(func() { close(refused) })
	remote := Remote{URL: url, Token: serveToken, HTTP: &http.Client{Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
		defer refuse()
		return http.DefaultTransport.RoundTrip(req)
	})}}
	var filled sync.WaitGroup
	filled.Go(func() {
		entry, err := remote.Fill(t.Context(), mirror.request, nil)
		expectRemoteImage(t, entry, err)
	})

	<-refused
	address := strings.TrimPrefix(url, "http://")
	_, stop = startCacheServer(t, address, dir, serveToken)
	<-mirror.started
	stop()
	mirror.finish()
	startCacheServer(t, address, dir, serveToken)
	filled.Wait()
}

func TestRemoteFailsAtOnce(t *testing.T) {
	mirror := newHeldMirror(t)
	mirror.finish()
	mirror.request.SourceURL = strings.Replace(mirror.request.SourceURL, "//", "//user:hunter2@", 1)
	mirror.request.SHA256 = strings.Repeat("a", 64)
	var log strings.Builder
	cache := NewServer(t.Context(), Store{Dir: t.TempDir(), HTTP: http.DefaultClient}, serveToken)
	cache.Log = slog.New(slog.NewTextHandler(&log, nil))

	for _, tc := range []struct {
		server         http.Handler
		token, message string
	}{
		{cache, "hunter2", "token is wrong"},
		{cache, "hunter2\nmore", "line break"},
		{cache, serveToken, mirror.request.SHA256},
		{NewServer(t.Context(), Store{}, " "), "", "fill API is off"},
		{http.NotFoundHandler(), serveToken, "(404 Not Found) is not from the fill API"},
		{http.RedirectHandler("/other", http.StatusTemporaryRedirect), serveToken, "(307 Temporary Redirect)"},
	} {
		server := httptest.NewServer(tc.server)
		_, err := Remote{URL: server.URL, Token: tc.token}.Fill(t.Context(), mirror.request, nil)
		server.Close()
		var notServed *NotServedError
		if err == nil || errors.As(err, &notServed) || !strings.Contains(err.Error(), tc.message) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", tc.message, err)
		}
	}
	if !strings.Contains(log.String(), "fill failed") || strings.Contains(log.String(), "hunter2") {
		t.Errorf("the log is %s", &log)
	}
}

func TestRemoteUnreachable(t *testing.T) {
	for message, transport := range map[string]roundTripFunc{
		"connection refused": func(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") },
		"502 Bad Gateway": func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusBadGateway, Status: "502 Bad Gateway", Body: http.NoBody}, nil
		},
		"stopped before it finished": func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {apiContentType}, revisionHeader: {fmt.Sprint(apiRevision)}}, Body: http.NoBody}, nil
		},
		"silent for 10s": func(req *http.Request) (*http.Response, error) {
			<-req.Context().Done()
			return nil, context.Cause(req.Context())
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			remote := Remote{URL: "http://127.0.0.1:80", HTTP: &http.Client{Transport: transport}}
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			_, lookErr := remote.Look(ctx, Request{})
			releaseErr := remote.Release(ctx, Request{})
			_, fillErr := remote.Fill(ctx, Request{}, nil)
			for _, err := range []error{lookErr, releaseErr, fillErr} {
				var notServed *NotServedError
				if !errors.As(err, &notServed) || !notServed.Unreachable || !strings.Contains(err.Error(), message) {
					t.Errorf("want %q, got %v", message, err)
				}
			}
			if !errors.Is(fillErr, context.DeadlineExceeded) {
				t.Errorf("Fill gave up early: %v", fillErr)
			}
		})
	}
}
