package testbed

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"
	"time"
)

// SpareLoopbackIP returns a random address in 127.0.0.0/8, where a test can own a fixed port.
func SpareLoopbackIP() string {
	octet := func() int { return 1 + rand.IntN(254) } //nolint:gosec // Only has to differ between tests.
	return fmt.Sprintf("127.%d.%d.%d", octet(), octet(), octet())
}

// ClosedAddress returns a loopback HOST:PORT that refuses connections.
func ClosedAddress(t testing.TB) string {
	t.Helper()
	// On a spare address, no later listener of another test can be given the same port.
	listener := Listen(t, net.JoinHostPort(SpareLoopbackIP(), "0"))
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	return listener.Addr().String()
}

// Listen listens on a loopback HOST:PORT. It skips the test on a machine that lacks the address.
func Listen(t testing.TB, address string) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	if errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, syscall.EAFNOSUPPORT) {
		t.Skipf("this machine's loopback interface lacks the address of %s", address)
	}
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func serve(t testing.TB, address string, config *tls.Config, handler http.Handler) *httptest.Server {
	t.Helper()
	server := &httptest.Server{
		Listener: Listen(t, cmp.Or(address, "127.0.0.1:0")),
		TLS:      config,
		Config:   &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(t.Output(), "", 0)},
	}
	if config != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	return server
}
