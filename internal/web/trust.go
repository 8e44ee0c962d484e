package web

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// CACertVariable names a PEM file with the bootstrap host's CA.
const CACertVariable = "IRONIC_CACERT"

// maxPEMFileBytes is many times the size of a system's whole bundle.
const maxPEMFileBytes = 16 << 20

// ReadPEMFile returns the text of a file of certificates or keys that the user names.
func ReadPEMFile(path string) (string, error) {
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return "", err
	}
	defer file.Close()
	pem, err := io.ReadAll(io.LimitReader(file, maxPEMFileBytes+1))
	if len(pem) > maxPEMFileBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, maxPEMFileBytes>>20)
	}
	return usertext.Decode(pem), err
}

// ReadCACert returns the PEM text of a file of authorities. Its errors begin with the source, a flag or a variable.
func ReadCACert(source, path string) (string, error) {
	pem, err := ReadPEMFile(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s must be the path of a PEM file: %w", source, err)
	case !x509.NewCertPool().AppendCertsFromPEM(cleanPEM(pem)):
		return "", fmt.Errorf("%s: %s holds no PEM certificate", source, path)
	}
	return pem, nil
}

// CACertFromEnvironment returns the PEM text of the file in CACertVariable, or "" if that is not set.
func CACertFromEnvironment() (string, error) {
	path := usertext.Trim(os.Getenv(CACertVariable))
	if path == "" {
		return "", nil
	}
	return ReadCACert(CACertVariable, path)
}

// WithTLSAdvice adds the cure to the error of a request that failed in TLS.
func WithTLSAdvice(err error) error {
	switch {
	case errors.As(err, new(x509.HostnameError)), errors.As(err, new(x509.CertificateInvalidError)):
		return err // The CA is not the cause, and the error says what is.
	case IsUntrusted(err):
		return fmt.Errorf("%w. To trust the server's CA, set %s to the path of its certificate, as a bootstrap host's provider.env does", err, CACertVariable)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%w. That port speaks plain HTTP: check the port, and IRONIC_BOOTSTRAP_SCHEME or bootstrap_scheme", err)
	case HandshakeFailed(err):
		return fmt.Errorf("%w. If the server wants a certificate from its clients, check client_cert and client_key", err)
	default:
		return err
	}
}

// ErrNeedsTLS is for a plain request to a server that wants TLS.
var ErrNeedsTLS = errors.New(`the server wants https, and was asked over plain http. If "bootstrap init" has run again, ` +
	"read its new provider.env into this shell, and remove any http:// or port that overrides it")

// NeedsTLS reports whether a plain request failed because its port speaks TLS. status is that of the reply, or 0
// if there was only the failure. Such a port answers 400, or hangs up just as a server that restarts does. So
// NeedsTLS tries a request over TLS, which carries no secret.
func NeedsTLS(ctx context.Context, client *http.Client, address string, status int, failure error) bool {
	var (
		request   *url.Error
		operation *net.OpError
	)
	neverConnected := errors.As(failure, &operation) && (operation.Op == "dial" || operation.Op == "proxyconnect")
	hungUp := status == 0 && errors.As(failure, &request) && !request.Timeout() && !neverConnected
	plain, err := url.Parse(address)
	if err != nil || plain.Scheme != "http" || plain.Port() == "" || (status != http.StatusBadRequest && !hungUp) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	probe, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+plain.Host+"/", nil)
	if err != nil {
		return false
	}
	direct := http.Client{Transport: client.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := direct.Do(probe)
	if err != nil {
		return HandshakeFailed(err) && !errors.Is(err, http.ErrSchemeMismatch)
	}
	defer reply.Body.Close()
	return reply.TLS != nil
}
