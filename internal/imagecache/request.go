package imagecache

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const maxRedirects = 10

// NotServedError says that a URL does not give its file.
type NotServedError struct {
	// URL has no credentials or query.
	URL string
	// Unreachable says that the failure proves nothing about the file: the
	// server, or a proxy before it, was down or refused the request.
	Unreachable bool
	// Refused says that the server answered, and turned the request down.
	Refused bool
	Err     error
}

func (e *NotServedError) Error() string { return fmt.Sprintf("%s is not served: %v", e.URL, e.Err) }
func (e *NotServedError) Unwrap() error { return e.Err }

// IsUnreachable reports whether err proves nothing about a file, as its server could not be asked.
func IsUnreachable(err error) bool {
	var notServed *NotServedError
	return errors.As(err, &notServed) && notServed.Unreachable
}

var (
	errEmptyFile = errors.New("the file is empty")
	errDowngrade = errors.New("the server redirects from https to http, where anyone on the way could change the file. Give its digest, or use another mirror")
	errWebPage   = errors.New("the server sends a web page or an error message in its place")
)

// request returns the response only if it is the file itself. The caller closes its body.
func request(ctx context.Context, client *http.Client, method, address string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, fmt.Errorf("requesting %s: %w", web.Redact(address), web.WithoutURL(err))
	}
	// Sizes and digests are those of the stored file.
	req.Header.Set("Accept-Encoding", "identity")

	notServed := &NotServedError{URL: web.Redact(address)}
	response, err := send(client, req)
	if err != nil {
		notServed.Unreachable, notServed.Err = !errors.Is(err, errDowngrade), withProxyAdvice(web.WithTLSAdvice(web.WithoutURL(err)), client, req)
		return nil, notServed
	}
	switch {
	case web.NeedsTLS(ctx, client, address, response.StatusCode, nil):
		notServed.Unreachable, err = true, web.ErrNeedsTLS
	case response.StatusCode != http.StatusOK:
		notServed.Unreachable = response.StatusCode != http.StatusNotFound && response.StatusCode != http.StatusGone
		notServed.Refused = slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}, response.StatusCode)
		err = fmt.Errorf("the server answers %s", response.Status)
	case isWebPage(response):
		// Ironic takes a URL that answers with HTML for a directory.
		err = errWebPage
	case response.ContentLength == 0:
		err = errEmptyFile
	default:
		return response, nil
	}
	_ = response.Body.Close()
	notServed.Err = withProxyAdvice(err, client, req)
	return nil, notServed
}

// send follows redirects without a Referer, which would give the URL's token to the next host.
func send(client *http.Client, req *http.Request) (*http.Response, error) {
	discreet := *client
	discreet.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects {
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		}
		next.Header.Del("Referer")
		// net/http drops a login that is part of the URL, even on the way to the same server.
		if next.URL.User == nil && isSameServer(via[0].URL, next.URL) {
			next.URL.User = via[0].URL.User
		}
		if client.CheckRedirect != nil {
			return client.CheckRedirect(next, via)
		}
		return nil
	}
	return discreet.Do(req)
}

// isSameServer also accepts the move from http to https on the usual ports.
func isSameServer(first, next *url.URL) bool {
	return strings.EqualFold(first.Host, next.Host) && (first.Scheme == next.Scheme || next.Scheme == "https")
}

func refuseDowngrade(next *http.Request, via []*http.Request) error {
	if next.URL.Scheme == "http" && via[len(via)-1].URL.Scheme == "https" {
		return errDowngrade
	}
	return nil
}

func withTrustAdvice(err error) error {
	if !errors.As(err, new(x509.UnknownAuthorityError)) {
		return err
	}
	return fmt.Errorf(`%w. If "cache serve" or "cache fetch" does the download, give it the certificate with --ca-cert`, err)
}

func isWebPage(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/html")
}

// withProxyAdvice names the proxy, if any, since one seldom reaches a provisioning network.
func withProxyAdvice(err error, client *http.Client, req *http.Request) error {
	if proxy := web.ProxyFor(client, req.URL); proxy != nil {
		return fmt.Errorf("%w (the request went through the proxy %s; to go direct, add %s to NO_PROXY)",
			err, proxy.Host, req.URL.Hostname())
	}
	return err
}
