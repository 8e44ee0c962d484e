package provision

import (
	"context"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Under fast track an idle host stays on, and Ironic gives its next work to the agent that runs there. Ironic does so
// for any host that is on, if its agent was heard or an inspection ended in the last five minutes. This file finds the
// cases in which that is wrong. Ironic does not say whether it has fast track on, so each cure is harmless without it.

const (
	fastTrackTimeout = 5 * time.Minute
	// clockSlack allows for a clock here that is ahead of Ironic's.
	clockSlack = 10 * time.Minute
	// oldestAgent is far less than the 30 days of an agent's certificate. The agent's files, and the certificates that it
	// trusts, may also have been replaced since it booted.
	oldestAgent = 24 * time.Hour
	// firstHeartbeatWait and powerOffWait bound the waits for those.
	firstHeartbeatWait = 2 * time.Minute
	powerOffWait       = 3 * time.Minute
)

// agentVerdict says what must happen before a verb, so that the verb gets an agent that works.
type agentVerdict int

const (
	leaveToIronic agentVerdict = iota
	// awaitHeartbeat is for a deploy, which fails if it comes between an inspection and the agent's first heartbeat.
	awaitHeartbeat
	// powerOffFirst makes Ironic boot a new agent, which then stays for the deploy.
	powerOffFirst
	// avoidFastTrack does that too, but the new agent ends with the verb's work. It leaves the host as it is if Ironic
	// refuses the verb.
	avoidFastTrack
)

// usesAgent reports whether the work that a verb starts needs the agent. For an undeploy, that is its cleaning.
func usesAgent(node *ironic.Node, transition ironic.Transition) bool {
	if !node.HasAgent() || transition.DisableRamdisk {
		return false
	}
	switch transition.Verb {
	case ironic.VerbInspect:
		return node.InspectsByAgent()
	case ironic.VerbProvide, ironic.VerbUndeploy:
		return !plan.SkipsCleaning(node)
	case ironic.VerbDeploy, ironic.VerbRebuild:
		return node.Interface("deploy") != "ramdisk"
	case ironic.VerbClean, ironic.VerbService, ironic.VerbRescue:
		return true
	default:
		return false
	}
}

// judgeAgent is for a verb that uses the agent.
func judgeAgent(node *ironic.Node, verb ironic.Verb, now time.Time) agentVerdict {
	agent, cleans := node.Agent(), verb == ironic.VerbProvide || verb == ironic.VerbClean
	switch {
	case verb == ironic.VerbInspect || verb == ironic.VerbService || verb == ironic.VerbRescue:
		return leaveToIronic // It always boots a new agent for these, with a new token.
	case agent.TokenOnCD && node.BootsByPXE():
		return avoidFastTrack // Only that drops the CD's token, and until then Ironic gives no agent another.
	case verb == ironic.VerbUndeploy || node.PowerState != string(ironic.VerbPowerOn):
		return leaveToIronic
	case agent.URL == "" && now.Sub(agent.InspectedAt) > fastTrackTimeout+clockSlack:
		return leaveToIronic
	case agent.URL != "" && !node.State.Deployed() && !isOutdated(node):
		return leaveToIronic
	case heartbeatIsDue(node) && cleans:
		return leaveToIronic // A cleaning waits for the heartbeat.
	case heartbeatIsDue(node):
		return awaitHeartbeat
	case cleans && node.LastError == "" && node.Fields["disable_power_off"] != true:
		return powerOffFirst // It would clear last_error, which is the only record that a cleaning is still owed.
	default:
		return avoidFastTrack
	}
}

// heartbeatIsDue reports whether the host still runs the agent that inspected it, and Ironic has yet to hear from that.
func heartbeatIsDue(node *ironic.Node) bool {
	agent := node.Agent()
	return agent.URL == "" && node.InspectsByAgent() && !node.State.Deployed() && node.LastError == "" &&
		!agent.PoweredAt.IsZero() && agent.PoweredAt.Before(agent.InspectedAt) && agent.HeardAt.Before(agent.PoweredAt)
}

// isOutdated reports whether a waiting agent is too old, or was booted with settings that the node no longer has.
func isOutdated(node *ironic.Node) bool {
	agent := node.Agent()
	mark, _ := marker.OfNode(node) // The node's own resource reports a damaged one.
	return agent.HeardAt.Sub(agent.PoweredAt) > oldestAgent || (mark != nil && mark.OutdatedAgent == agent.Boot())
}

// readyAgent is the last step before a verb that the gate has allowed.
func (h *Host) readyAgent(ctx context.Context, goal Goal, transition ironic.Transition) (err error) {
	node, verdict := h.Node, leaveToIronic
	if usesAgent(node, transition) {
		// The run keeps the reading that its permit was checked against, so this one is its own.
		if node, err = h.Client.Nodes().Get(ctx, node.UUID); err != nil {
			return err
		}
		if node.StateChangedAt != h.Status.StateChangedAt {
			return nil // Someone else has moved the node, which sending the verb finds out.
		}
		if node, err = h.ensureAgentBoots(ctx, goal, transition.Verb, node); err != nil {
			return err
		}
		if verdict = judgeAgent(node, transition.Verb, time.Now()); verdict == awaitHeartbeat {
			if verdict, err = h.awaitFirstHeartbeat(ctx); err != nil {
				return err
			}
		}
	}
	switch {
	case transition.Verb == ironic.VerbService:
		h.fitFastTrack(ctx, node, fastTrackOn)
	case verdict == avoidFastTrack:
		h.fitFastTrack(ctx, node, fastTrackOff)
	default:
		h.fitFastTrack(ctx, node, fastTrackAsSet)
	}
	if verdict == powerOffFirst {
		return h.powerOffIdle(ctx)
	}
	return nil
}

func (h *Host) awaitFirstHeartbeat(ctx context.Context) (agentVerdict, error) {
	h.Client.Logf(ctx, "waiting for the first heartbeat of the agent of %s", h.Node.Label())
	for end := time.Now().Add(firstHeartbeatWait); time.Now().Before(end); {
		if err := web.Sleep(ctx, time.Second); err != nil {
			return leaveToIronic, err
		}
		if node, err := h.Client.Nodes().Get(ctx, h.Node.UUID); err != nil || !heartbeatIsDue(node) {
			return leaveToIronic, err
		}
	}
	return avoidFastTrack, nil
}

// inventoryRefused is in the last_error of an inspection that failed after the agent had reported.
const inventoryRefused = "failed to run inspection hooks"

// runsOnlyAgent reports whether an idle host is known to be on for Ironic's sake. Power alone is no such sign, because a
// host that Ironic takes for idle may run a system that Ironic has forgotten. aborted says that this run has stopped an
// inspection or a cleaning.
func runsOnlyAgent(node *ironic.Node, aborted bool, now time.Time) bool {
	if !node.HasAgent() || node.State.Deployed() || node.Maintenance || node.PowerState != string(ironic.VerbPowerOn) {
		return false
	}
	agent := node.Agent()
	return (agent.URL != "" && now.Sub(agent.HeardAt) < fastTrackTimeout) ||
		(heartbeatIsDue(node) && now.Sub(agent.InspectedAt) < fastTrackTimeout) ||
		((aborted || strings.Contains(node.LastError, inventoryRefused)) && !agent.PoweredAt.IsZero())
}

// StopAgent powers off a host that runs only its agent, since nothing could once the node is deleted. A BMC that fails
// to do so does not keep the node in Ironic.
func (h *Host) StopAgent(ctx context.Context, aborted bool) {
	if !runsOnlyAgent(h.Node, aborted, time.Now()) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, powerOffWait)
	defer cancel()
	if err := h.powerOffIdle(ctx); err != nil {
		h.Client.Logf(ctx, "%s is left running its agent: %v", h.Node.Label(), err)
	}
}
