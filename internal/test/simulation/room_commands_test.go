package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// These are the commands that a configuration can name. The hooks are also kinds of event.
const (
	checkCommand = "check"
	beforeHook   = "before"
	afterHook    = "after"
)

const (
	hookTime = 8 * time.Second
	// clusterAddress answers while any machine does.
	clusterAddress = "cluster.invalid"
)

func commandLine(command string) []string { return []string{"simulated", command} }

func (r *machineRoom) probe(ctx context.Context, check rollout.Check) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.look()
	address := check.URL + check.TCP
	if !slices.ContainsFunc(r.machines, func(m *machine) bool {
		return (strings.Contains(address, m.bmc()) || strings.Contains(address, clusterAddress)) && m.answersCheck()
	}) {
		return errors.New("connection refused")
	}
	return ctx.Err()
}

func variable(env []string, name string) (value string) {
	for _, entry := range env {
		if found, ok := strings.CutPrefix(entry, name+"="); ok {
			value = found
		}
	}
	return value
}

// runCommand is the same for every host, so it knows its machine only from the environment.
func (r *machineRoom) runCommand(ctx context.Context, command string, env []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.look()
	m, _ := r.machineOf(variable(env, "IRONIC_NODE_UUID"))
	switch {
	case m == nil || !strings.HasPrefix(variable(env, "IRONIC_NODE_NAME"), fmt.Sprint("host-", m.number)):
		return fmt.Errorf("IRONIC_NODE_UUID and IRONIC_NODE_NAME do not name one machine: %q and %q", variable(env, "IRONIC_NODE_UUID"), variable(env, "IRONIC_NODE_NAME"))
	case command != checkCommand:
		return r.runHook(ctx, m, command, variable(env, "IRONIC_TURN_REASON"))
	case !m.answersCheck():
		return errors.New("exit status 1")
	}
	return nil
}

// runHook is called with the lock held, and lets go of it while the hook works.
func (r *machineRoom) runHook(ctx context.Context, m *machine, hook, reason string) error {
	r.events = append(r.events, r.newEvent(m, hook, reason))
	m.inBefore = hook == beforeHook
	r.mu.Unlock()
	select {
	case <-time.After(hookTime):
	case <-ctx.Done():
	}
	r.mu.Lock()
	m.inBefore = false

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case m.failingHook == hook:
		return errors.New("exit status 1: injected")
	case hook == afterHook:
		m.drainedFor, m.owesAfter = "", false
	case !m.hasBooted():
		return errors.New("exit status 1: the host does not answer")
	default:
		m.drainedFor = reason
	}
	return nil
}
