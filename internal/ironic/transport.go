package ironic

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// maxInFlight bounds the requests that are open at once, whatever Terraform's
// parallelism: Ironic's API has few workers.
const maxInFlight = 16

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
func cleanPEM(pem string) []byte {
	var clean []byte
	for line := range strings.Lines(strings.TrimPrefix(pem, "\ufeff")) {
		clean = append(clean, strings.TrimSpace(line)+"\n"...)
	}
	return clean
}

// NewHTTPClient returns a client that follows Go's proxy variables, reuses
// connections and does not wait long for a dead address.
func NewHTTPClient(settings TLS) (*http.Client, error) {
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
		MaxIdleConnsPerHost: maxInFlight,
		IdleConnTimeout:     time.Minute,
	}}, nil
}

// ParseEndpoint returns the URL of a service's version 1 API, ending in "/v1/".
func ParseEndpoint(text string) (string, error) {
	endpoint, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || endpoint.Hostname() == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https"):
		return "", errors.New("expected a URL such as http://172.22.0.2:6385/v1")
	case endpoint.User != nil:
		return "", errors.New("the URL holds credentials; use auth_strategy = \"http_basic\" with the username and password arguments")
	case endpoint.RawQuery != "" || endpoint.Fragment != "":
		return "", errors.New("the URL may have no query or fragment")
	}
	if _, err := netip.ParseAddr(endpoint.Hostname()); strings.Count(endpoint.Host, ":") > 1 && (err != nil || endpoint.Host[0] != '[') {
		return "", errors.New("an IPv6 address needs brackets, as in http://[2001:db8::2]:6385/v1")
	}
	if port, err := strconv.ParseUint(endpoint.Port(), 10, 16); endpoint.Port() != "" && (err != nil || port == 0) {
		return "", errors.New("the port must be between 1 and 65535")
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), "/v1") + "/v1/"
	return endpoint.String(), nil
}

// proxyFor names the proxy that requests to an address go through, if any.
func proxyFor(client *http.Client, address string) string {
	transport, ok := client.Transport.(*http.Transport)
	target, err := url.Parse(address)
	if !ok || err != nil || transport.Proxy == nil {
		return ""
	}
	proxy, err := transport.Proxy(&http.Request{URL: target})
	if err != nil || proxy == nil {
		return ""
	}
	return proxy.Scheme + "://" + proxy.Host
}
