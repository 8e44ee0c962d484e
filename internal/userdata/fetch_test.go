package userdata

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestFetchTakesOnlyText(t *testing.T) {
	for name, row := range map[string]struct {
		status     int
		body, want string
	}{
		"text":      {http.StatusOK, "#cloud-config", ""},
		"a page":    {http.StatusNotFound, "<html>", "404 Not Found"},
		"nothing":   {http.StatusOK, "", "the reply is empty"},
		"binary":    {http.StatusOK, "caf\xe9", "not UTF-8"},
		"broken":    {http.StatusOK, cloud + "a: [hidden", "does not parse"},
		"too large": {http.StatusOK, strings.Repeat("a", MaxBytes+1), "limit of 16 MiB"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(row.status)
			_, _ = io.WriteString(w, row.body)
		}))
		data, err := Source{URL: server.URL + "/data?token=hidden"}.Fetch(t.Context())
		server.Close()
		switch {
		case row.want == "" && (err != nil || data != row.body):
			t.Errorf("%s: got %q, %v", name, data, err)
		case row.want != "" && (err == nil || !strings.Contains(err.Error(), row.want) || strings.Contains(err.Error(), "hidden")):
			t.Errorf("%s: got %v, want %q and no token", name, err, row.want)
		}
	}
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "key="+r.Header.Get("X-Key")+" referer="+r.Referer()) //nolint:gosec // Only this test reads it.
	}))
	defer echo.Close()
	front := httptest.NewServer(http.RedirectHandler(echo.URL, http.StatusFound))
	defer front.Close()

	for url, want := range map[string]string{echo.URL: "key=secret referer=", front.URL + "?token=hidden": "key= referer="} {
		if got, err := (Source{URL: url, Headers: map[string]string{"X-Key": "secret"}}).Fetch(t.Context()); got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}
