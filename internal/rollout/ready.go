package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// A service may answer once while it starts and then fail, so one pass proves little.
const (
	steadyPasses  = 3
	probeInterval = time.Second
	slowestProbe  = 5 * time.Second
)

// NotReadyError means that a host's check did not hold steadily in time.
type NotReadyError struct {
	Host    string
	Timeout time.Duration
	// Answer is the check's last failure.
	Answer error
	// FirstDeploys is how many first deploys this run had going at once, if this was one.
	FirstDeploys int
}

func (e *NotReadyError) Error() string {
	text := fmt.Sprintf("host %s is deployed, but was not ready within %s. The last answer was: %v.\n\n"+
		"Look at its console. Applying again waits for it and does not image it again; applying other content reimages it", e.Host, e.Timeout, e.Answer)
	if e.FirstDeploys > 0 {
		text += fmt.Sprintf(".\n\nIf the check needs a quorum, its hosts must deploy together. This run had %d deploying at once: "+
			"if the quorum is larger, raise -parallelism to the number of hosts", e.FirstDeploys)
	}
	return text
}

// AwaitReady returns once a check holds steadily.
func (c *Coordinator) AwaitReady(ctx context.Context, host string, check Check) error {
	if !check.IsSet() {
		return nil
	}
	c.logf(ctx, "waiting for %s to be ready", host)
	for began := time.Now(); ; {
		answer := c.probeSteadily(ctx, check)
		switch {
		case answer == nil:
			c.logf(ctx, "%s is ready", host)
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("stopped waiting for host %s to be ready: %w", host, ctx.Err())
		case time.Since(began) >= check.timeout():
			return &NotReadyError{Host: host, Timeout: check.timeout(), Answer: answer}
		}
		_ = web.Sleep(ctx, pace(began))
	}
}

func (c *Coordinator) probeSteadily(ctx context.Context, check Check) error {
	for pass := 1; ; pass++ {
		if err := c.Probe(ctx, check); err != nil || pass == steadyPasses {
			return err
		}
		_ = web.Sleep(ctx, probeInterval)
	}
}

// pace asks less often the longer a wait has lasted.
func pace(began time.Time) time.Duration {
	return min(max(time.Since(began)/12, probeInterval), slowestProbe)
}
