package ironic

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
)

// Validate returns why Ironic could not boot a node. The deploy interface is left
// out: it judges the image that the node has now, which may no longer be served.
func (c *Client) Validate(ctx context.Context, uuid string) error {
	var results map[string]struct {
		Result *bool  `json:"result"`
		Reason string `json:"reason"`
	}
	if err := c.call(ctx, request{method: http.MethodGet, path: []string{"nodes", uuid, "validate"}}, &results); err != nil {
		return unlessForbidden(err)
	}
	for _, kind := range []string{"power", "management", "boot", "network"} {
		switch result, listed := results[kind]; {
		case !listed:
			return &Error{Message: "the reply is no validation of Ironic's. " + foreignAdvice}
		case result.Result != nil && !*result.Result:
			return fmt.Errorf("its %s interface is not valid: %s", kind, result.Reason)
		}
	}
	return nil
}

// bmcPatience is short, because Ironic answers with a server error when a BMC does not answer, and the client
// would retry that for minutes.
const bmcPatience = 10 * time.Second

// AskBMC fails if Ironic cannot reach a node's BMC now. Reading the boot device is
// the one harmless request that Ironic does not answer from its database.
func (c *Client) AskBMC(ctx context.Context, uuid string) error {
	var failingSince time.Time
	err := c.retry(ctx, func() error {
		err := c.attempt(ctx, request{method: http.MethodGet, path: []string{"nodes", uuid, "management", "boot_device"}}, nil)
		failed := new(Error)
		switch {
		case !errors.As(err, &failed) || failed.Status != http.StatusInternalServerError:
			failingSince = time.Time{}
		case failingSince.IsZero():
			failingSince = time.Now()
		case time.Since(failingSince) > bmcPatience:
			return errors.New("its BMC does not answer: " + failed.Message)
		}
		if failed.Status == http.StatusBadRequest && unsupported.MatchString(failed.Message) {
			return nil
		}
		return err
	})
	return unlessForbidden(err)
}

var unsupported = regexp.MustCompile(`(?i)does not support|not implemented`)

// unlessForbidden returns nil if Ironic's policy does not let this user run a check, so that the work goes on
// without it.
func unlessForbidden(err error) error {
	if IsForbidden(err) {
		return nil
	}
	return err
}
