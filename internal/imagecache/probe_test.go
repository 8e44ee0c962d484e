package imagecache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

func serveFiles(t *testing.T) *httptest.Server {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(fstest.MapFS{"image": {Data: []byte("image")}, "empty": {}, "folder/file": {}}))
	mux.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func TestProbe(t *testing.T) {
	server := serveFiles(t)
	if size, err := Probe(t.Context(), server.Client(), server.URL+"/image"); size != 5 || err != nil {
		t.Errorf("got %d, %v", size, err)
	}

	check := func(path, fragment string, unreachable bool) {
		t.Helper()
		_, err := Probe(t.Context(), server.Client(), server.URL+path+"?signature=hunter2")
		var notServed *NotServedError
		if !errors.As(err, &notServed) || notServed.Unreachable != unreachable || !strings.Contains(err.Error(), fragment) {
			t.Fatalf("%s: got %#v", path, err)
		}
		if strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "NO_PROXY") {
			t.Errorf("%s: the error says too much: %v", path, err)
		}
	}
	check("/missing", "404", false)
	check("/empty", "empty", false)
	check("/folder/", "web page", false)
	check("/broken", "502", true)
	server.Close()
	check("/image", "/image is not served", true)
}

func TestProbeNamesTheProxy(t *testing.T) {
	proxy := serveFiles(t).Listener.Addr().String()
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", User: url.UserPassword("me", "hunter2"), Host: proxy})}
	defer transport.CloseIdleConnections()

	_, err := Probe(t.Context(), &http.Client{Transport: transport}, "http://localhost/broken")
	if want := "proxy " + proxy + "; to go direct, add localhost to NO_PROXY"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestVerify(t *testing.T) {
	server := serveFiles(t)
	url := server.URL + "/image"
	right, wrong := fmt.Sprintf("%x", sha256.Sum256([]byte("image"))), strings.Repeat("0", 64)

	if err := Verify(t.Context(), server.Client(), url, bootimage.DigestOf(right)); err != nil {
		t.Error(err)
	}
	err := Verify(t.Context(), server.Client(), url, bootimage.DigestOf(right), bootimage.DigestOf(wrong))
	if err == nil || !strings.Contains(err.Error(), right) || !strings.Contains(err.Error(), wrong) {
		t.Errorf("%v does not show both digests", err)
	}
}
