package fakeironic

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// The kinds of DiskEvent.
const (
	DiskDeploy   = "deploy"
	DiskRebuild  = "rebuild"
	DiskClean    = "clean"
	DiskUndeploy = "undeploy"
	// DiskService is a servicing with a RAID step, or with an agent's step other than a burn-in.
	DiskService = "service"
)

// DiskEvent is the start of work that can destroy a host's data. Automated cleaning counts, so
// providing a node gives a clean, and undeploying it an undeploy and then a clean.
type DiskEvent struct {
	NodeUUID string `json:"node_uuid"`
	NodeName string `json:"node_name"`
	Kind     string `json:"kind"`
}

func (s *Server) touchDisk(n *node, kind string) {
	s.diskEvents = append(s.diskEvents, DiskEvent{string(n.UUID), string(n.Name), kind})
}

// DiskEvents returns every event so far, oldest first.
func (s *Server) DiskEvents() []DiskEvent {
	s.lock()
	defer s.mu.Unlock()
	return slices.Clone(s.diskEvents)
}

// SetDrivers replaces the hardware types on offer; none means that no conductor is up. A name
// that the fake does not know behaves like fake-hardware.
func (s *Server) SetDrivers(names ...string) {
	s.lock()
	defer s.mu.Unlock()
	s.drivers = slices.Clone(names)
}

// HideFromLists leaves a node, present or future, out of lists. It can still be fetched.
func (s *Server) HideFromLists(nameOrUUID string) {
	s.lock()
	defer s.mu.Unlock()
	if nameOrUUID != "" {
		s.hidden[nameOrUUID] = true
	}
}

// ForceState drops what the node is doing and puts it in a provision state, with the target and
// the lock that go with it. The node stays there, even if the state is a transient one.
func (s *Server) ForceState(nameOrUUID, provisionState string) error {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(nameOrUUID)
	if err != nil {
		return err
	}
	forced, known := states[state(provisionState)]
	if !known {
		return fmt.Errorf("%q is not a provision state", provisionState)
	}
	n.interrupt()
	n.TargetProvisionState = forced.target
	s.enter(n, state(provisionState))
	if n.ProvisionState == cleanWait {
		// Heartbeats renew this stamp, and no agent is behind a forced wait.
		n.ProvisionUpdatedAt = timestamp{s.now.Add(-time.Hour)}
	}
	return nil
}

// Node returns a copy of a node as encoding/json decodes it, with nothing masked. The config
// drive is under instance_info.configdrive, as it was sent.
func (s *Server) Node(nameOrUUID string) (map[string]any, bool) {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(nameOrUUID)
	if err != nil {
		return nil, false
	}
	var fields object
	err = json.Unmarshal(encode(n), &fields)
	return fields, err == nil
}

// RestingState returns a node's provision state, or "" if it is missing or is changing its power
// state. It costs far less than Node.
func (s *Server) RestingState(nameOrUUID string) string {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(nameOrUUID)
	if err != nil || n.TargetPowerState != "" {
		return ""
	}
	return string(n.ProvisionState)
}

// FindPoweredOn records that a node's machine is on, as Ironic does when it asks the BMC.
func (s *Server) FindPoweredOn(nameOrUUID string) {
	s.lock()
	defer s.mu.Unlock()
	if n, err := s.findNode(nameOrUUID); err == nil {
		n.drivePower(powerOn)
	}
}

func (s *Server) postStepFault(r *request) (any, error) {
	var fault StepFault
	if err := decode(r.body, &fault); err != nil {
		return nil, err
	}
	return nil, s.addStepFault(fault)
}

func (s *Server) postRequestFault(r *request) (any, error) {
	var fault RequestFault
	if err := decode(r.body, &fault); err != nil {
		return nil, err
	}
	return nil, s.addRequestFault(fault)
}

func (s *Server) deleteFaults(*request) (any, error) {
	s.clearFaults()
	return nil, nil
}

func (s *Server) getDiskEvents(*request) (any, error) {
	return object{"disk_events": append([]DiskEvent{}, s.diskEvents...)}, nil
}
