package web

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestHasToken(t *testing.T) {
	for _, test := range []struct {
		header, token string
		want          bool
	}{
		{"Bearer secret", "secret", true},
		{"bearer  secret ", "secret\r\n", true},
		{"Bearer Secret", "secret", false},
		{"Basic secret", "secret", false},
		{"", "secret", false},
		{"Bearer ", "", false},
		{"Bearer  ", " \n", false},
	} {
		if got := HasToken(&http.Request{Header: http.Header{"Authorization": {test.header}}}, test.token); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestServerTLSTakesOldCiphersAndNoOldVersion(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})...)
	if err := errors.Join(err, os.WriteFile(file, append([]byte("\ufeff"), both...), 0o600)); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	if server.TLS, err = ServerTLS(file, file); err != nil {
		t.Fatal(err)
	}
	server.StartTLS()
	defer server.Close()

	const old, modern = tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA
	for _, test := range []struct {
		version, want uint16
		offered       []uint16
	}{
		{tls.VersionTLS12, old, []uint16{old}},
		{tls.VersionTLS12, modern, []uint16{old, modern}},
		{tls.VersionTLS11, 0, []uint16{old, modern}},
	} {
		var got uint16
		client := &tls.Config{InsecureSkipVerify: true, MinVersion: test.version, MaxVersion: test.version, CipherSuites: test.offered} //nolint:gosec // It stands for an old BMC.
		if conn, err := (&tls.Dialer{Config: client}).DialContext(t.Context(), "tcp", server.Listener.Addr().String()); err == nil {
			secure, _ := conn.(*tls.Conn)
			got = secure.ConnectionState().CipherSuite
			_ = conn.Close()
		}
		if got != test.want {
			t.Errorf("%+v: got suite %d", test, got)
		}
	}
}

func TestServeEndsWhenOneSiteFails(t *testing.T) {
	sites := make([]Site, 2)
	for i := range sites {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		sites[i] = Site{Listener: listener, Handler: http.NotFoundHandler()}
	}
	_ = sites[1].Listener.Close()
	if err := Serve(t.Context(), slog.New(slog.DiscardHandler), sites...); !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v", err)
	}
	if sites[0].Listener.Close() == nil {
		t.Error("the other listener was left open")
	}
}
