// Package web holds what every HTTP client and server of this project needs: TLS settings,
// URL checks, the redaction of URLs, the pause that a busy server asks for, and bearer tokens.
package web

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// IdleConnections is how many connections a client keeps open to one server.
const IdleConnections = 16

// TLS says whom to trust and how to identify oneself. The texts are PEM.
type TLS struct {
	CACert, ClientCert, ClientKey string
	Insecure                      bool
}

// ParseCACert returns the system's authorities together with those in pem.
func ParseCACert(pem string) (*x509.CertPool, error) {
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !pool.AppendCertsFromPEM(cleanPEM(pem)) {
		return nil, errors.New("it holds no PEM certificate; give the file's content, as with file(\"ca.pem\"), not its path")
	}
	return pool, nil
}

// cleanPEM drops a BOM and the indentation of a heredoc.
func cleanPEM(pem string) []byte { return []byte(strings.Join(usertext.Lines(pem), "\n")) }

// NewClient returns a client that follows Go's proxy variables, reuses
// connections and does not wait long for a dead address.
func NewClient(settings TLS) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: settings.Insecure} //nolint:gosec // The user's explicit choice.
	if settings.CACert != "" {
		pool, err := ParseCACert(settings.CACert)
		if err != nil {
			return nil, fmt.Errorf("CA certificate: %w", err)
		}
		config.RootCAs = pool
	}
	if settings.ClientCert != "" || settings.ClientKey != "" {
		pair, err := tls.X509KeyPair(cleanPEM(settings.ClientCert), cleanPEM(settings.ClientKey))
		if err != nil {
			return nil, fmt.Errorf("client_cert and client_key must be a matching PEM pair: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: IdleConnections,
		IdleConnTimeout:     time.Minute,
	}}, nil
}

// ProxyFor returns the proxy through which a client reaches an address, or nil if it goes direct.
func ProxyFor(client *http.Client, address *url.URL) *url.URL {
	choose := http.ProxyFromEnvironment
	if transport, ok := client.Transport.(*http.Transport); ok {
		choose = transport.Proxy
	}
	if choose == nil {
		return nil
	}
	proxy, _ := choose(&http.Request{URL: address}) // A malformed proxy variable fails the request itself, with a better message.
	return proxy
}

// IsUntrusted reports whether a request failed because the server's certificate did not verify.
func IsUntrusted(err error) bool { return errors.As(err, new(*tls.CertificateVerificationError)) }

// HandshakeFailed reports whether a request failed in TLS, so that trying again cannot help:
// either side refused the other's certificate, or the server does not speak TLS.
func HandshakeFailed(err error) bool {
	var operation *net.OpError
	refusedByServer := errors.As(err, &operation) && operation.Op == "remote error"
	return refusedByServer || IsUntrusted(err) || errors.Is(err, http.ErrSchemeMismatch)
}
