package ironic

import (
	"context"
	"net/http"
	"time"
)

// Server is what an Ironic says of itself before any login.
type Server struct {
	URL    string
	Newest Version
	// Clock is zero if the reply has no date.
	Clock time.Time
}

// Describe reads what the server says of itself. It does not retry, and so does not wait for an Ironic that is
// down.
func (c *Client) Describe(ctx context.Context) (Server, error) {
	session, err := c.connect(ctx)
	if err != nil {
		return Server{}, err
	}
	headers, err := c.exchange(ctx, session.service, request{method: http.MethodGet}, map[string]string{}, nil)
	clock, _ := http.ParseTime(headers.Get("Date"))
	return Server{URL: session.service.Endpoint, Newest: session.serverMax, Clock: clock}, err
}

// NewestOnServer returns the newest version that the server offers, which tells its release.
func (c *Client) NewestOnServer(ctx context.Context) (newest Version, err error) {
	err = c.retry(ctx, func() error {
		session, err := c.connect(ctx)
		if err == nil {
			newest = session.serverMax
		}
		return err
	})
	return newest, err
}

// Drivers lists the drivers that a live conductor serves. It does not retry.
func (c *Client) Drivers(ctx context.Context) ([]Driver, error) { return listDrivers(ctx, c.attempt) }
