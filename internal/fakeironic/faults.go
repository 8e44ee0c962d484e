package fakeironic

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Step is work that Ironic does in the background.
type Step string

// The steps. StepClean covers automated and manual cleaning, StepDeploy also a rebuild.
const (
	StepVerify   Step = "verify"
	StepInspect  Step = "inspect"
	StepClean    Step = "clean"
	StepDeploy   Step = "deploy"
	StepUndeploy Step = "undeploy"
	StepAdopt    Step = "adopt"
	StepPower    Step = "power"
	StepAllocate Step = "allocate"
	StepRescue   Step = "rescue"
	StepService  Step = "service"
)

var allSteps = []Step{StepVerify, StepInspect, StepClean, StepDeploy, StepUndeploy, StepAdopt, StepPower, StepAllocate, StepRescue, StepService}

var errNegativeTimes = errors.New("times cannot be negative")

// StepFault makes a step fail or stall. A failed clean also puts the node in maintenance.
type StepFault struct {
	// Node is a name or a UUID. Empty means any node.
	Node string `json:"node"`
	Step Step   `json:"step"`
	// Message becomes last_error.
	Message string `json:"message"`
	// Times is how many runs of the step are hit. Zero means all.
	Times int `json:"times"`
	// Stall keeps the step running, in its wait state if it has one, until ClearFaults.
	Stall bool `json:"stall"`
}

// Validate reports a fault that FailStep would refuse.
func (f StepFault) Validate() error {
	if !slices.Contains(allSteps, f.Step) {
		return fmt.Errorf("step %q is not one of %v", f.Step, allSteps)
	}
	if f.Times < 0 {
		return errNegativeTimes
	}
	return nil
}

// RequestFault makes API requests fail.
type RequestFault struct {
	// Method is an HTTP method. Empty means any.
	Method string `json:"method"`
	// Path is a regular expression, sought anywhere in the URL's path.
	Path string `json:"path"`
	// Status (500 if zero) and Message are the answer, given in place of doing the work.
	Status  int    `json:"status"`
	Message string `json:"message"`
	// LoseReply does the work and then drops the connection.
	LoseReply bool `json:"lose_reply"`
	// Times is how many requests are hit. Zero means all.
	Times int `json:"times"`
}

// Validate reports a fault that FailRequests would refuse.
func (f RequestFault) Validate() error {
	if f.Status != 0 && (f.Status < 400 || f.Status > 599) {
		return fmt.Errorf("status %d is not between 400 and 599", f.Status)
	}
	if f.Times < 0 {
		return errNegativeTimes
	}
	_, err := regexp.Compile(f.Path)
	return err
}

type armedRequestFault struct {
	RequestFault
	path *regexp.Regexp
}

// FailStep adds a fault; the oldest that matches wins. It panics if the fault is not valid.
func (s *Server) FailStep(fault StepFault) {
	s.lock()
	defer s.mu.Unlock()
	if err := s.addStepFault(fault); err != nil {
		panic("fakeironic: " + err.Error())
	}
}

// FailRequests adds a fault; the oldest that matches wins. It panics if the fault is not valid.
func (s *Server) FailRequests(fault RequestFault) {
	s.lock()
	defer s.mu.Unlock()
	if err := s.addRequestFault(fault); err != nil {
		panic("fakeironic: " + err.Error())
	}
}

// ClearFaults removes every fault and lets stalled steps go on.
func (s *Server) ClearFaults() {
	s.lock()
	defer s.mu.Unlock()
	s.clearFaults()
}

func (s *Server) addStepFault(fault StepFault) error {
	if err := fault.Validate(); err != nil {
		return asBadRequest(err)
	}
	s.stepFaults = append(s.stepFaults, &fault)
	return nil
}

func (s *Server) addRequestFault(fault RequestFault) error {
	if err := fault.Validate(); err != nil {
		return asBadRequest(err)
	}
	s.requestFaults = append(s.requestFaults, &armedRequestFault{fault, regexp.MustCompile(fault.Path)})
	return nil
}

func (s *Server) clearFaults() {
	for _, proceed := range s.stalled {
		s.after(0, proceed)
	}
	s.stepFaults, s.requestFaults, s.stalled = nil, nil, nil
}

// spend uses up one hit, and reports whether it was the last.
func spend(times *int) bool {
	if *times == 0 {
		return false
	}
	*times--
	return *times == 0
}

// attempt lets a step proceed, unless a fault fails or stalls it. n may be nil.
func (s *Server) attempt(step Step, n *node, proceed func(), fail func(message string)) {
	i := slices.IndexFunc(s.stepFaults, func(f *StepFault) bool {
		return f.Step == step && (f.Node == "" || n != nil && identifies(f.Node, n.UUID, n.Name))
	})
	if i < 0 {
		proceed()
		return
	}
	fault := s.stepFaults[i]
	if spend(&fault.Times) {
		s.stepFaults = slices.Delete(s.stepFaults, i, i+1)
	}
	if fault.Stall {
		s.stalled = append(s.stalled, proceed)
		return
	}
	fail(cmp.Or(fault.Message, "Injected failure of step "+string(step)))
}

func (s *Server) takeRequestFault(r *http.Request) (RequestFault, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.requestFaults, func(f *armedRequestFault) bool {
		return (f.Method == "" || strings.EqualFold(f.Method, r.Method)) && f.path.MatchString(r.URL.Path)
	})
	// The control routes are spared, or a broad fault could never be cleared.
	if i < 0 || strings.HasPrefix(r.URL.Path, "/fake/") {
		return RequestFault{}, false
	}
	fault := s.requestFaults[i]
	if spend(&fault.Times) {
		s.requestFaults = slices.Delete(s.requestFaults, i, i+1)
	}
	return fault.RequestFault, true
}
