package agentlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// ErrNoLog means that the bootstrap host has no log of a node.
var ErrNoLog = errors.New("the bootstrap host has no log of its agent. Ironic collects one when a step fails, and only from an agent that it can reach")

// Client reads logs from a "cache serve".
type Client struct {
	// URL has no path.
	URL, Token string
	HTTP       *http.Client
}

// Log is what one agent logged, with secrets removed.
type Log struct {
	// Collected is by Ironic's clock, in whole seconds.
	Collected time.Time
	Text      string
}

// Newest returns the last log that Ironic collected of a node.
func (c Client) Newest(ctx context.Context, nodeUUID string) (log Log, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.URL, "/")+route+url.PathEscape(nodeUUID), nil)
	if err != nil {
		return log, web.WithoutURL(err)
	}
	request.Header.Set("Authorization", "Bearer "+usertext.Trim(c.Token))
	// The token is for this server alone.
	direct := *c.HTTP
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	reply, err := direct.Do(request)
	if err != nil {
		return log, fmt.Errorf("asking %s: %w", web.Redact(c.URL), web.WithTLSAdvice(web.WithoutURL(err)))
	}
	defer reply.Body.Close()

	collected := reply.Header.Get(collectedHeader)
	switch log.Collected, err = time.Parse(time.RFC3339, collected); {
	case collected == neverCollected:
		return log, ErrNoLog
	case reply.StatusCode == http.StatusUpgradeRequired || web.NeedsTLS(ctx, c.HTTP, c.URL, reply.StatusCode, nil):
		return log, fmt.Errorf("asking %s: %w", web.Redact(c.URL), web.ErrNeedsTLS)
	case reply.StatusCode == http.StatusUnauthorized:
		return log, fmt.Errorf(`%s refuses the token: IRONIC_CACHE_TOKEN must be the one that "cache serve" was started with`, web.Redact(c.URL))
	case err != nil || reply.StatusCode != http.StatusOK:
		return log, fmt.Errorf(`%s answers %d and gives no log. It must be a "cache serve" with --agent-logs, which "bootstrap init" and install.sh set up`, web.Redact(c.URL), reply.StatusCode)
	}
	// A mask may be longer than its secret.
	text, err := io.ReadAll(io.LimitReader(reply.Body, 2*maxUnpackedBytes))
	log.Text = string(text)
	return log, err
}

// Explain returns the telling lines of a node's log, if Ironic collected that after the given time. It only adds to
// another error, so it returns none of its own, and does not wait long.
func (c Client) Explain(ctx context.Context, nodeUUID string, after time.Time) []string {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	log, err := c.Newest(ctx, nodeUUID)
	if err != nil || !log.Collected.After(after) {
		return nil
	}
	return tellingLines(log.Text)
}
