package rollout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// environment returns the variables that tell a command which host it is for.
func environment(name, uuid string) []string {
	return []string{"IRONIC_NODE_NAME=" + name, "IRONIC_NODE_UUID=" + uuid}
}

// Before runs rollout.before, if the host has one.
func (c *Coordinator) Before(ctx context.Context, host Host, reason marker.Reason) error {
	return c.runHook(ctx, host, "rollout.before", host.Before, reason)
}

// After runs rollout.after, if the host has one.
func (c *Coordinator) After(ctx context.Context, host Host, reason marker.Reason) error {
	return c.runHook(ctx, host, "rollout.after", host.After, reason)
}

func (c *Coordinator) runHook(ctx context.Context, host Host, hook string, command []string, reason marker.Reason) error {
	if len(command) == 0 {
		return nil
	}
	c.logf(ctx, "running %s for %s", hook, host.Name)
	limited, cancel := context.WithTimeout(ctx, host.Ready.timeout())
	defer cancel()
	err := c.Commands.Run(limited, command, append(environment(host.Name, host.UUID), "IRONIC_TURN_REASON="+string(reason)))
	switch {
	case err == nil:
		return nil
	case limited.Err() != nil && ctx.Err() == nil:
		return fmt.Errorf("%s did not end within %s, which ready.timeout sets: %w", hook, host.Ready.timeout(), err)
	default:
		return fmt.Errorf("%s failed: %w", hook, err)
	}
}

// CheckPrograms fails for a command that could never run, before a host is taken down for it.
func (c *Coordinator) CheckPrograms(settings Settings) error {
	for _, command := range [][]string{settings.Ready.Command, settings.Before, settings.After} {
		if len(command) == 0 {
			continue
		}
		if err := c.Commands.Find(command[0]); err != nil {
			return fmt.Errorf("%w. A command is a list of a program and its arguments, and runs on this machine with no shell", err)
		}
	}
	return nil
}

// Commands runs the programs that a configuration names.
type Commands interface {
	// Find fails if there is no such program.
	Find(program string) error
	// Run runs a command, with env added to the provider's own environment.
	Run(ctx context.Context, command, env []string) error
}

// Processes runs commands on this machine.
type Processes struct{}

// Find looks for the program as Run does.
func (Processes) Find(program string) error {
	_, err := exec.LookPath(program)
	return err
}

// Run runs a command with no shell. Its error names only the program, because arguments may be secret.
func (Processes) Run(ctx context.Context, command, env []string) error {
	var output tail
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // The configuration's own command, with no shell.
	cmd.Env = append(os.Environ(), env...)
	// A child of the command may keep its output open.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	cancelChildrenToo(cmd)
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return errors.New(quoting(fmt.Sprintf("%s: %v", command[0], cmp.Or(ctx.Err(), err)), output.wholeWords()))
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail []byte

// Write appends data, and drops all but the last answerBytes.
func (t *tail) Write(data []byte) (int, error) {
	all := append(*t, data...)
	*t = all[max(0, len(all)-answerBytes):]
	return len(data), nil
}

// wholeWords puts "..." in the place of a first word that may have been cut.
func (t *tail) wholeWords() []byte {
	if firstGap := bytes.IndexAny(*t, " \n"); len(*t) == answerBytes && firstGap >= 0 {
		return append([]byte("..."), (*t)[firstGap:]...)
	}
	return *t
}
