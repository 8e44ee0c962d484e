package imagecache

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// clientOf answers in memory, since a socket would stop synctest's clock.
func clientOf(handler http.HandlerFunc) *http.Client {
	return &http.Client{Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		handler(recorder, req)
		response := recorder.Result()
		response.Request = req
		return response, req.Context().Err()
	})}
}

// servedAfter serves the files once delay has passed, and counts requests.
func servedAfter(delay time.Duration, requests *int, files fstest.MapFS) *http.Client {
	ready := time.Now().Add(delay)
	return clientOf(func(w http.ResponseWriter, req *http.Request) {
		*requests++
		if time.Now().Before(ready) {
			http.NotFound(w, req)
			return
		}
		http.FileServerFS(files).ServeHTTP(w, req)
	})
}

var kernelOnly = fstest.MapFS{"kernel": {Data: []byte("kernel")}}

func TestAwaitPollsQuicklyThenBacksOff(t *testing.T) {
	for _, test := range []struct {
		delay, lag time.Duration
		requests   int
	}{
		{0, 0, 1},
		{time.Millisecond, 50 * time.Millisecond, 2},
		{time.Hour, 5 * time.Second, 750},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, requests := time.Now(), 0
			if err := Await(t.Context(), servedAfter(test.delay, &requests, kernelOnly), "http://localhost/kernel"); err != nil {
				t.Fatal(err)
			}
			if lag := time.Since(start) - test.delay; lag < 0 || lag > test.lag || requests > test.requests {
				t.Errorf("served after %s: noticed %s later, with %d requests", test.delay, lag, requests)
			}
		})
	}
}

func TestAwaitGivesUpOnARefusalThatLasts(t *testing.T) {
	for refusedFor, fails := range map[time.Duration]bool{30 * time.Second: false, time.Hour: true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := Await(t.Context(), clientOf(func(w http.ResponseWriter, req *http.Request) {
				if time.Since(start) < refusedFor {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				http.FileServerFS(kernelOnly).ServeHTTP(w, req)
			}), "http://localhost/kernel")
			if (err != nil) != fails || time.Since(start) > time.Minute {
				t.Errorf("refused for %s: %v after %s", refusedFor, err, time.Since(start))
			}
			if fails {
				failsWith(t, err, "http://localhost/kernel", "403", "bootstrap_scheme")
			}
		})
	}
}

func TestAwaitNamesTheMissingURL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		err := Await(ctx, servedAfter(0, new(int), kernelOnly), "http://localhost/kernel", "http://localhost/ramdisk")
		var notServed *NotServedError
		if !errors.As(err, &notServed) || notServed.URL != "http://localhost/ramdisk" || notServed.Unreachable {
			t.Fatalf("got %v", err)
		}
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "404") {
			t.Errorf("%v lacks the last answer or the deadline", err)
		}
	})
}

func TestAwaitOutlastsARequestThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		client := clientOf(func(w http.ResponseWriter, req *http.Request) {
			if requests++; requests == 1 {
				<-req.Context().Done()
			}
			http.FileServerFS(kernelOnly).ServeHTTP(w, req)
		})
		if err := Await(t.Context(), client, "http://localhost/kernel"); err != nil || requests != 2 {
			t.Errorf("got %v after %d requests", err, requests)
		}
	})
}

func TestImageAwait(t *testing.T) {
	digest := strings.Repeat("ab", 16)
	for name, test := range map[string]struct {
		checksumFile string
		want         Contents
		fragment     string
		timesOut     bool
	}{
		"served":                  {checksumFile: digest + "  my os\n", want: Contents{Checksum: digest, Size: 5}},
		"checksum still empty":    {fragment: "os.md5sum is not served: the file is empty", timesOut: true},
		"checksum for other file": {checksumFile: digest + "  other\n", fragment: "no md5 digest"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				client := servedAfter(time.Minute, new(int), fstest.MapFS{
					"my os": {Data: []byte("image")}, "my os.md5sum": {Data: []byte(test.checksumFile)},
				})

				got, err := Image{URL: "http://localhost/my%20os", Algorithm: bootimage.MD5}.Await(ctx, client)
				if got != test.want || (err == nil) != (test.fragment == "") || err != nil && !strings.Contains(err.Error(), test.fragment) {
					t.Errorf("got %+v, %v", got, err)
				}
				if timedOut := ctx.Err() != nil; timedOut != test.timesOut {
					t.Errorf("timed out: %t", timedOut)
				}
			})
		})
	}
}
