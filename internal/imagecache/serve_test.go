package imagecache

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const serveToken = "open-sesame"

// startCacheServer serves dir at address. stop is what SIGTERM does, and also runs at the test's end.
func startCacheServer(t *testing.T, address, dir, token string) (url string, stop func()) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cache := NewServer(ctx, Store{Dir: dir, HTTP: http.DefaultClient}, token)
	server := httptest.NewUnstartedServer(cache)
	_ = server.Listener.Close()
	server.Listener = listener
	server.Start()
	stop = func() {
		cancel()
		server.Close()
		cache.Wait()
	}
	t.Cleanup(stop)
	return server.URL, stop
}

func writeServedFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o750)
		if target, link := strings.CutPrefix(content, "-> "); err == nil && link {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

type servedAnswer struct {
	status int
	header http.Header
	body   string
}

// askCacheServer follows no redirect. headers alternates names and values.
func askCacheServer(t *testing.T, method, url, body string, headers ...string) servedAnswer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(headers); i += 2 {
		req.Header.Set(headers[i-1], headers[i])
	}
	response, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return servedAnswer{response.StatusCode, response.Header, string(content)}
}

func TestServerServesOnlyPublishedFilesInItsDirectory(t *testing.T) {
	parent := t.TempDir()
	writeServedFiles(t, parent, map[string]string{
		"outside":                    "private",
		"web":                        "-> root",
		"root/images/os":             "image",
		"root/images/a b#?%é":        "image",
		"root/images/index.html":     "<html>image",
		"root/images/relative":       "-> ../images/os",
		"root/images/absolute":       "-> " + filepath.Join(parent, "web/images/os"),
		"root/folder":                "-> images",
		"root/images/.dot":           "private",
		"root/.ironic-cache/partial": "private",
		"root/images/to-metadata":    "-> ../.ironic-cache/partial",
		"root/images/up":             "-> ../..",
		"root/images/out":            "-> " + filepath.Join(parent, "outside"),
		"root/images/loop":           "-> loop",
	})
	url, _ := startCacheServer(t, "127.0.0.1:0", filepath.Join(parent, "web"), "")

	for _, path := range []string{
		"/images/os", "//images//os", "/images/os?x=1", "/images/a%20b%23%3F%25%C3%A9", "/images/index.html",
		"/images/relative", "/images/absolute", "/folder/os",
	} {
		got := askCacheServer(t, "GET", url+path, "")
		if got.status != 200 || !strings.HasSuffix(got.body, "image") || got.header.Get("Content-Type") != "application/octet-stream" {
			t.Errorf("%s: got %v", path, got)
		}
	}
	for _, path := range []string{
		"/", "/images", "/images/", "/images/os/", "/images/os/x", "/images/none", "/images/.dot", "/images/%00",
		"/.ironic-cache/partial", "/%2eironic-cache/partial", "/images/../.ironic-cache/partial", "/images/to-metadata",
		"/../outside", "/%2e%2e%2foutside", "/images/up/outside", "/images/out", "/images/loop", "/" + strings.Repeat("x", 300),
	} {
		if got := askCacheServer(t, "GET", url+path, ""); got.status != 404 || got.body != "Not Found\n" {
			t.Errorf("%s: got %v", path, got)
		}
	}
	if got := askCacheServer(t, "PUT", url+"/images/os", "other"); got.status != 405 {
		t.Errorf("PUT: got %v", got)
	}
}

func TestServerHeadersAndRanges(t *testing.T) {
	dir := t.TempDir()
	writeServedFiles(t, dir, map[string]string{"os": "0123456789"})
	url, _ := startCacheServer(t, "127.0.0.1:0", dir, "")

	head := askCacheServer(t, "HEAD", url+"/os", "")
	if _, err := http.ParseTime(head.header.Get("Last-Modified")); err != nil || head.status != 200 ||
		head.header.Get("Content-Length") != "10" || head.header.Get("Accept-Ranges") != "bytes" {
		t.Errorf("HEAD: got %v", head)
	}
	resume := []string{"Range", "bytes=7-", "If-Range", head.header.Get("ETag")}
	if got := askCacheServer(t, "GET", url+"/os", "", resume...); got.status != 206 || got.body != "789" {
		t.Errorf("a range: got %v", got)
	}
	if got := askCacheServer(t, "GET", url+"/os", "", "Range", "bytes=10-"); got.status != 416 {
		t.Errorf("a range past the end: got %v", got)
	}
	writeServedFiles(t, dir, map[string]string{"os": "another image"})
	if got := askCacheServer(t, "GET", url+"/os", "", resume...); got.status != 200 || got.body != "another image" {
		t.Errorf("a range of a replaced file: got %v", got)
	}
}

func TestServerHealth(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "web")
	url, _ := startCacheServer(t, "127.0.0.1:0", dir, "")
	if got := askCacheServer(t, "GET", url+"/healthz", ""); got.status != 503 {
		t.Errorf("with no directory: got %v", got)
	}
	writeServedFiles(t, dir, map[string]string{"os": "image"})
	if got := askCacheServer(t, "GET", url+"/healthz", ""); got.status != 200 || got.body != "ok\n" {
		t.Errorf("got %v", got)
	}
}

// sendfileWitness notes what net/http offers to the connection: sendfile needs a bare file.
type sendfileWitness struct {
	*httptest.ResponseRecorder
	bareFile bool
}

func (w *sendfileWitness) ReadFrom(r io.Reader) (int64, error) {
	if limited, ok := r.(*io.LimitedReader); ok {
		_, w.bareFile = limited.R.(*os.File)
	}
	return io.Copy(w.ResponseRecorder, r)
}

func TestServerKeepsSendfileWithinReach(t *testing.T) {
	dir := t.TempDir()
	writeServedFiles(t, dir, map[string]string{"os": "0123456789"})
	for byteRange, want := range map[string]string{"": "0123456789", "bytes=2-4": "234"} {
		req := httptest.NewRequestWithContext(t.Context(), "GET", "/os", nil)
		req.Header.Set("Range", byteRange)
		w := &sendfileWitness{ResponseRecorder: httptest.NewRecorder()}
		NewServer(t.Context(), Store{Dir: dir}, "").ServeHTTP(w, req)
		if !w.bareFile || w.Body.String() != want {
			t.Errorf("range %q: got %q, bare file: %t", byteRange, w.Body, w.bareFile)
		}
	}
}

func TestServerRefusesBadAPICalls(t *testing.T) {
	url, _ := startCacheServer(t, "127.0.0.1:0", t.TempDir(), "\uFEFF"+serveToken+"\r\n")
	const good = "bearer " + serveToken
	for _, tc := range []struct {
		method, route, authorization, body string
		status                             int
		message                            string
	}{
		{"POST", fillRoute, "", "{}", 401, "token is wrong or missing"},
		{"POST", lookRoute, good + "x", "{}", 401, "token is wrong or missing"},
		{"POST", releaseRoute, "Basic " + serveToken, "{}", 401, "token is wrong or missing"},
		{"GET", fillRoute, good, "", 405, "use POST"},
		{"POST", apiPrefix + "other", good, "{}", 404, "no such route"},
		{"POST", fillRoute, good, "{", 400, "malformed"},
		{"POST", fillRoute, good, `{"sha265":"0"}`, 400, "sha265"},
		{"POST", fillRoute, good, strings.Repeat(" ", maxAPIMessageBytes+1), 413, "limit of 131072 bytes"},
		{"POST", fillRoute, good, `{"source_url":"file:///os"}`, 200, "must start with http"},
	} {
		got := askCacheServer(t, tc.method, url+tc.route, tc.body, "Authorization", tc.authorization)
		if got.status != tc.status || !strings.Contains(got.body, tc.message) {
			t.Errorf("want %d %q, got %v", tc.status, tc.message, got)
		}
	}
}
