package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// drainTime is how long a server that stops gives its clients to finish.
const drainTime = 5 * time.Second

// ServerTLS returns the settings of a server with the certificate chain and the key in two PEM files.
// It offers no HTTP/2, which makes no single download faster.
func ServerTLS(certFile, keyFile string) (*tls.Config, error) {
	chain, certErr := ReadPEMFile(certFile)
	key, keyErr := ReadPEMFile(keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cleanPEM(chain), cleanPEM(key))
	if err != nil {
		return nil, err
	}
	// Some old BMCs know only RSA key exchange, which Go leaves out by default. Go chooses it last, and only with an RSA key.
	suites := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384, tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		suites = append(suites, suite.ID)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, CipherSuites: suites}, nil
}

// Site is an open port and what answers there.
type Site struct {
	Listener net.Listener
	// TLS is nil for plain HTTP.
	TLS     *tls.Config
	Handler http.Handler
}

// URL returns the site's scheme and address.
func (s Site) URL() string {
	if s.TLS != nil {
		return "https://" + s.Listener.Addr().String()
	}
	return "http://" + s.Listener.Addr().String()
}

// Serve runs all sites until ctx ends or one of them fails. It then gives their clients 5 seconds to finish, and
// closes the listeners.
func Serve(ctx context.Context, log *slog.Logger, sites ...Site) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	failures := make([]error, len(sites))
	for i, site := range sites {
		// There is no write timeout, since an image takes as long as it takes.
		server := &http.Server{
			Handler: site.Handler, ReadHeaderTimeout: time.Minute, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		}
		if site.TLS != nil {
			site.Listener = tls.NewListener(site.Listener, site.TLS)
		}
		running.Go(func() {
			defer stop()
			if err := server.Serve(site.Listener); !errors.Is(err, http.ErrServerClosed) {
				failures[i] = err
			}
		})
		running.Go(func() {
			<-ctx.Done()
			drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
			defer cancel()
			if server.Shutdown(drain) != nil {
				log.WarnContext(ctx, "closing the connections that are still open")
				_ = server.Close()
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// HasToken reports whether a request carries the bearer token. An empty token lets nobody in.
// It compares digests, so that the time taken tells nothing of the token, not even its length.
func HasToken(r *http.Request, token string) bool {
	scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = usertext.Trim(token)
	got, want := sha256.Sum256([]byte(usertext.Trim(sent))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && token != "" && strings.EqualFold(scheme, "Bearer")
}
