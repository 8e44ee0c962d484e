package netlab_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"time"
)

const (
	siteName    = "registry." + domain
	siteAddress = "198.51.100.7"
)

// serve answers every request on a port with the host's name and a status.
func (h *host) serve(name string, port int, encrypted bool, status int) {
	if h.running[name] != nil {
		h.stop(name)
	}
	listener, err := inside(h, func() (net.Listener, error) {
		return new(net.ListenConfig).Listen(h.t.Context(), "tcp", fmt.Sprintf("[::]:%d", port))
	})
	if err != nil {
		h.t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, h.name)
		}),
	}}
	if encrypted {
		server.StartTLS()
	} else {
		server.Start()
	}
	h.running[name] = server.Close
}

func (h *host) serveAPI(status int) { h.serve("API server", 6443, true, status) }
func (h *host) serveIgnition()      { h.serve("config server", 22623, true, http.StatusOK) }

// serveRouter is a healthy router. Only the default one has the canary's route.
func (h *host) serveRouter(routes int) {
	h.serve("router's health", 1936, false, http.StatusOK)
	h.serve("router", 443, true, routes)
}

// serveSiteDNS knows one name, which is in the cluster's domain.
func (h *host) serveSiteDNS(coreDNS string) {
	corefile := filepath.Join(h.root, "Corefile")
	content := fmt.Sprintf(". {\n  template IN A %[1]s {\n    answer \"%[1]s. 60 IN A %[2]s\"\n  }\n}\n", siteName, siteAddress)
	if err := os.WriteFile(corefile, []byte(content), 0o600); err != nil {
		h.t.Fatal(err)
	}
	h.start("site DNS", []string{coreDNS, "-conf", corefile})
}

// resolver asks one server, from this host.
func (h *host) resolver(server netip.Addr) *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return h.dial(ctx, network, netip.AddrPortFrom(server, 53).String())
	}}
}

// get returns the name of the host that answers a new connection with success within a second.
func (h *host) get(scheme string, at netip.AddrPort, path string) (string, error) {
	client := http.Client{Timeout: time.Second, Transport: &http.Transport{
		DialContext: h.dial, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, //nolint:gosec // The servers are this test's own.
	}}
	request, err := http.NewRequestWithContext(h.t.Context(), http.MethodGet, scheme+"://"+at.String()+path, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s from %s", response.Status, body)
	}
	return string(body), err
}
