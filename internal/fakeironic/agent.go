package fakeironic

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	fastTrackTimeout = 300 * time.Second
	// firstHeartbeatDelay is the time from an inspection's end to the first heartbeat of its agent.
	firstHeartbeatDelay = 2 * time.Second
	noteTime            = "2006-01-02T15:04:05.000000"
)

// machine is what a node's host is really doing. Ironic sees only the heartbeats.
type machine struct {
	boots int
	// agentRuns says that an agent is up and has a token. It sends heartbeats from heardFrom on.
	agentRuns bool
	heardFrom time.Time
}

// Boots returns how often Ironic has started a node's host, into the agent or into its system.
func (s *Server) Boots(nameOrUUID string) int {
	s.lock()
	defer s.mu.Unlock()
	if n, err := s.findNode(nameOrUUID); err == nil {
		return n.host.boots
	}
	return 0
}

func (s *Server) fastTrackOn(n *node) bool {
	if own := n.DriverInfo["fast_track"]; own != nil {
		return strings.EqualFold(fmt.Sprint(own), "true")
	}
	return s.options.Bootstrap
}

// countsOnAgent reports whether Ironic skips the boot. A recent inspection is enough for it, whatever the host runs.
func (s *Server) countsOnAgent(n *node) bool {
	heard, _ := time.Parse(noteTime, stringAt(n.DriverInternalInfo, "agent_last_heartbeat"))
	alive := s.now.Sub(n.InspectionFinishedAt.Time) < fastTrackTimeout || (hasValue(n.DriverInternalInfo, "agent_url") && s.now.Sub(heard) < fastTrackTimeout)
	return s.fastTrackOn(n) && n.PowerState == powerOn && alive
}

func (s *Server) hearAgent(n *node) {
	if n.host.agentRuns && !s.now.Before(n.host.heardFrom) && s.fastTrackOn(n) {
		n.DriverInternalInfo["agent_url"] = "https://192.0.2.10:9999"
		n.DriverInternalInfo["agent_last_heartbeat"] = s.now.UTC().Format(noteTime)
	}
}

// loseAgent is what a power off or a failed step does.
func (n *node) loseAgent() {
	n.host.agentRuns = false
	delete(n.DriverInternalInfo, "agent_url")
}

func (n *node) dropToken() { delete(n.DriverInternalInfo, "agent_secret_token_pregenerated") }

// boot starts the host anew. Fake hardware has no host.
func (s *Server) boot(n *node) {
	if n.PowerInterface != fakeInterface {
		n.loseAgent()
		n.host.boots++
		n.PowerState, n.DriverInternalInfo["last_power_state_change"] = powerOn, s.now.UTC().Format(noteTime)
	}
}

// bootAgent returns the error with which the step will end if the agent never reports.
func (s *Server) bootAgent(n *node) error {
	s.boot(n)
	if n.PowerInterface == fakeInterface || n.BootInterface == fakeInterface || n.DeployInterface == fakeInterface {
		return nil
	}
	byPXE := strings.HasSuffix(string(n.BootInterface), "pxe")
	refusesLoader := s.options.Bootstrap && n.SecureBoot != nil && *n.SecureBoot
	if refusesLoader || (byPXE && n.DriverInternalInfo["agent_secret_token_pregenerated"] != nil) {
		return errNoAgent
	}
	if !byPXE {
		n.DriverInternalInfo["agent_secret_token_pregenerated"] = mask
	}
	n.host.agentRuns, n.host.heardFrom = true, s.now
	return nil
}

var errNoAgent = errors.New("timeout reached while waiting for the agent")

// useAgent gets a cleaning or a deploy its agent, and returns the error with which that step will end.
func (s *Server) useAgent(n *node, step Step) error {
	if !s.fastTrackOn(n) {
		n.dropToken()
	}
	switch {
	case !s.countsOnAgent(n) || n.DeployInterface == fakeInterface || (step == StepDeploy && n.DeployInterface == "ramdisk"):
		return s.bootAgent(n)
	case step == StepDeploy && !hasValue(n.DriverInternalInfo, "agent_url"):
		return errors.New("agent driver requires agent_url in driver_internal_info")
	case !n.host.agentRuns:
		return errNoAgent
	default:
		n.host.heardFrom = s.now // A cleaning waits for the first heartbeat.
		return nil
	}
}

// releaseAgent ends an inspection or a cleaning.
func (s *Server) releaseAgent(n *node) {
	if !s.fastTrackOn(n) {
		n.drivePower(powerOff)
		n.dropToken()
	}
}

// FindSecureBootOn records that a node's machine has secure boot on, as Ironic does when it asks the BMC.
func (s *Server) FindSecureBootOn(nameOrUUID string) {
	s.lock()
	defer s.mu.Unlock()
	if n, err := s.findNode(nameOrUUID); err == nil {
		on := true
		n.SecureBoot = &on
	}
}

func (s *Server) putSecureBoot(r *request, n *node) (any, error) {
	var body struct {
		Target *bool `json:"target"`
	}
	if err := decode(r.body, &body); err != nil {
		return nil, err
	}
	if body.Target == nil {
		return nil, badRequest("Invalid secure_boot None requested for node. Allowed secure_boot states are: True, False)")
	}
	if err := s.acquire(n); err != nil {
		return nil, err
	}
	n.LastError, n.Reservation = "", conductorHost
	s.after(s.duration(StepPower), n.unlessInterrupted(func() {
		s.attempt(StepPower, n, func() { n.SecureBoot, n.Reservation = body.Target, "" }, func(message string) { n.LastError, n.Reservation = text(message), "" })
	}))
	return nil, nil
}
