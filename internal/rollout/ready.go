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

	commandProbeTimeout = time.Minute
)

// NotReadyError means that a host's check did not hold steadily in time.
type NotReadyError struct {
	Host    string
	Timeout time.Duration
	// Answer is the check's last failure.
	Answer error
	// FirstDeploys is the largest number of first deploys that this run had going at once. It is 0 unless this host's deploy
	// was a first one.
	FirstDeploys int
}

// Error quotes the check's last answer, and says what to do.
func (e *NotReadyError) Error() string {
	text := fmt.Sprintf("host %s is deployed, but was not ready within %s. The last answer was: %v.\n\n"+
		"Look at its console. Applying again waits for it and does not image it again; applying other content writes that", e.Host, e.Timeout, e.Answer)
	if e.FirstDeploys > 0 {
		text += fmt.Sprintf(".\n\nIf the check needs a quorum, its hosts must deploy together. This run had %d deploying at once: "+
			"if the quorum is larger, raise -parallelism to the number of hosts", e.FirstDeploys)
	}
	return text
}

// AwaitReady returns once the host's check holds steadily.
func (c *Coordinator) AwaitReady(ctx context.Context, host Host) error {
	if !host.Ready.IsSet() {
		return nil
	}
	c.logf(ctx, "waiting for %s to be ready", host.Name)
	for began := time.Now(); ; {
		answer := c.probe(ctx, host.Name, host.UUID, host.Ready, steadyPasses)
		switch {
		case answer == nil:
			c.logf(ctx, "%s is ready", host.Name)
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("stopped waiting for host %s to be ready: %w", host.Name, ctx.Err())
		case time.Since(began) >= host.Ready.timeout():
			return &NotReadyError{Host: host.Name, Timeout: host.Ready.timeout(), Answer: answer}
		}
		_ = web.Sleep(ctx, pace(began))
	}
}

// FailsSteadily reports whether a host has a check, and fails it several times in a row.
func (c *Coordinator) FailsSteadily(ctx context.Context, host Host) bool {
	for try := 1; host.Ready.IsSet() && c.probe(ctx, host.Name, host.UUID, host.Ready, 1) != nil; try++ {
		if try == steadyPasses {
			return true
		}
		if web.Sleep(ctx, probeInterval) != nil {
			break
		}
	}
	return false
}

// probe returns the first failure of a check, or nil once it has passed so many times in a row.
func (c *Coordinator) probe(ctx context.Context, name, uuid string, check Check, passes int) error {
	once := func() error {
		if len(check.Command) == 0 {
			return c.Probe(ctx, check)
		}
		ctx, cancel := context.WithTimeout(ctx, commandProbeTimeout)
		defer cancel()
		return c.Commands.Run(ctx, check.Command, environment(name, uuid))
	}
	for pass := 1; ; pass++ {
		if err := once(); err != nil || pass == passes {
			return err
		}
		if err := web.Sleep(ctx, probeInterval); err != nil {
			return err
		}
	}
}

// pace returns the pause before the next try, which grows the longer a wait has lasted.
func pace(began time.Time) time.Duration {
	return min(max(time.Since(began)/12, probeInterval), slowestProbe)
}
