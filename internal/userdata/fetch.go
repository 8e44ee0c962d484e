package userdata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	fetchDeadline = time.Minute
	fetchTries    = 5
)

// Source is where user data is fetched from.
type Source struct {
	URL      string
	CACert   string // As from ParseCA.
	Insecure bool
	Headers  map[string]string
}

// ParseURL checks a URL without repeating it, as it may hold a token.
func ParseURL(text string) (string, error) {
	address, err := web.ParseURL("the URL", text)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}

// ParseCA takes PEM, or base64 of PEM as the installer gives it.
func ParseCA(text string) (string, error) {
	if decoded, ok := fromBase64(usertext.Trim(text)); ok {
		text = decoded
	}
	_, err := web.ParseCACert(text)
	return text, err
}

// Fetch downloads the user data, unpacks it, and refuses it if it is broken.
func (s Source) Fetch(ctx context.Context) (string, error) {
	if s.CACert == "" {
		// The URL may be that of the bootstrap host's cache.
		var err error
		if s.CACert, err = web.CACertFromEnvironment(); err != nil {
			return "", err
		}
	}
	client, err := web.NewClient(web.TLS{CACert: s.CACert, Insecure: s.Insecure})
	if err != nil {
		return "", err
	}
	defer client.CloseIdleConnections()
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 || (via[0].URL.Scheme == "https" && next.URL.Scheme != "https") {
			return errors.New("it redirects too often, or from https to http")
		}
		if next.URL.Host != via[0].URL.Host {
			// Any other header may be a credential.
			maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "Accept" })
		}
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, fetchDeadline)
	defer cancel()
	data, err := backoff.Retry(ctx, func() (string, error) { return s.fetchOnce(ctx, client) }, backoff.WithMaxTries(fetchTries))
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it did not arrive within %s", fetchDeadline)
	}
	if err != nil {
		return "", fmt.Errorf("cannot fetch user data from %s: %w. The node was not touched", web.Redact(s.URL), err)
	}
	text, err := Unpack(data)
	if err = cmp.Or(err, Check(text), Read(text).Broken); err != nil {
		return "", fmt.Errorf("the user data from %s cannot be used, because %w. The node was not touched", web.Redact(s.URL), err)
	}
	return text, nil
}

func (s Source) fetchOnce(ctx context.Context, client *http.Client) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	if err != nil {
		return "", backoff.Permanent(errors.New("the URL is not valid"))
	}
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	reply, err := client.Do(request)
	if err != nil {
		cause := web.WithoutURL(err)
		if web.HandshakeFailed(err) {
			return "", backoff.Permanent(fmt.Errorf("%w; set user_data_url_ca_cert, or else %s", cause, web.CACertVariable))
		}
		return "", cause
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		err := fmt.Errorf("the server answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
		if reply.StatusCode < http.StatusInternalServerError && reply.StatusCode != http.StatusTooManyRequests {
			return "", backoff.Permanent(err)
		}
		_ = web.Sleep(ctx, web.RetryAfter(reply.Header))
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(reply.Body, MaxBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(data) == 0:
		return "", backoff.Permanent(errors.New("the reply is empty"))
	case len(data) > MaxBytes:
		return "", backoff.Permanent(errTooLarge)
	default:
		return string(data), nil
	}
}
