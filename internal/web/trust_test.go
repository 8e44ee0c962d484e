package web

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

// hidesHandshakes keeps net/http from answering a plain request. It then hangs up, as Ironic's own server does.
type hidesHandshakes struct{ net.Listener }

func (l hidesHandshakes) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return struct{ net.Conn }{conn}, err
}

func TestNeedsTLS(t *testing.T) {
	answers400 := httptest.NewTLSServer(http.NotFoundHandler())
	hangsUp := httptest.NewUnstartedServer(http.NotFoundHandler())
	hangsUp.Listener = hidesHandshakes{tls.NewListener(hangsUp.Listener, answers400.TLS)}
	hangsUp.Start()
	plain400 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
	plainHangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))

	for server, want := range map[*httptest.Server]bool{answers400: true, hangsUp: true, plain400: false, plainHangsUp: false} {
		t.Cleanup(server.Close)
		for _, client := range []*http.Client{http.DefaultClient, answers400.Client()} {
			address, status := "http://"+server.Listener.Addr().String(), 0
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
			reply, err := client.Do(request)
			if err == nil {
				status = reply.StatusCode
				_ = reply.Body.Close()
			}
			if got := NeedsTLS(t.Context(), client, address, status, err); got != want {
				t.Errorf("after status %d and %v: got %t", status, err, got)
			}
		}
	}
}
