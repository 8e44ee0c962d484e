package rollout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	addressProbeTimeout = 10 * time.Second
	// answerBytes is how much of a reply or of a command's output an error quotes.
	answerBytes = 1000
)

// Probe tries a url or tcp check once. Its error is the answer, and holds no secret of the check's.
func Probe(ctx context.Context, check Check) error {
	ctx, cancel := context.WithTimeout(ctx, addressProbeTimeout)
	defer cancel()
	if check.URL != "" {
		if err := probeURL(ctx, check); err != nil {
			return fmt.Errorf("%s: %w", web.Redact(check.URL), err)
		}
		return nil
	}
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", check.TCP)
	if err != nil {
		return err
	}
	return connection.Close()
}

func probeURL(ctx context.Context, check Check) error {
	client, err := web.NewClient(check.TLS)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	// A redirect may lead to another host, whose health says nothing about this one.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, check.URL, nil)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	reply, err := client.Do(request)
	if err != nil {
		return web.WithoutURL(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 == 2 {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, answerBytes)) // The status says enough.
	return errors.New(quoting(reply.Status, body))
}

func quoting(outcome string, said []byte) string {
	if words := strings.Join(strings.Fields(strings.ToValidUTF8(string(said), "")), " "); words != "" {
		return outcome + ": " + words
	}
	return outcome
}
