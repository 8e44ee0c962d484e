package fakeironic

import "time"

// operation is the path that a node takes through one step.
type operation struct {
	step                     Step
	busy, wait, hold, failed state // wait and hold are empty if the step has none.
}

var (
	verifyOperation   = operation{step: StepVerify, busy: verifying, failed: enroll}
	inspectOperation  = operation{step: StepInspect, busy: inspecting, wait: inspectWait, failed: inspectFailed}
	cleanOperation    = operation{step: StepClean, busy: cleaning, wait: cleanWait, hold: cleanHold, failed: cleanFailed}
	deployOperation   = operation{step: StepDeploy, busy: deploying, wait: deployWait, hold: deployHold, failed: deployFailed}
	undeployOperation = operation{step: StepUndeploy, busy: deleting, failed: teardownError}
	adoptOperation    = operation{step: StepAdopt, busy: adopting, failed: adoptFailed}
	rescueOperation   = operation{step: StepRescue, busy: rescuing, wait: rescueWait, failed: rescueFailed}
	unrescueOperation = operation{step: StepRescue, busy: unrescuing, failed: unrescueFailed}
	serviceOperation  = operation{step: StepService, busy: servicing, wait: serviceWait, hold: serviceHold, failed: serviceFailed}
)

// interruptible returns the operation whose wait or hold state st is.
func interruptible(st state) operation {
	for _, op := range []operation{inspectOperation, cleanOperation, deployOperation, rescueOperation} {
		if st.in(op.wait, op.hold) {
			return op
		}
	}
	return serviceOperation
}

// job is one run of an operation.
type job struct {
	operation
	target state
	holds  bool
	// finish does the step's work. An error fails the step.
	finish func() error
	// next replaces the move to target.
	next func()
}

func (s *Server) duration(step Step) time.Duration {
	if d, set := s.options.StepTimes[step]; set {
		return d
	}
	return s.options.StepTime
}

// interrupt voids the node's scheduled work.
func (n *node) interrupt() {
	n.epoch++
	n.paused, n.TargetPowerState = nil, ""
}

// unlessInterrupted wraps work that belongs to what the node is doing now.
func (n *node) unlessInterrupted(work func()) func() {
	epoch := n.epoch
	return func() {
		if n.epoch == epoch {
			work()
		}
	}
}

func (s *Server) resume(n *node) {
	if n.paused != nil {
		s.after(0, n.unlessInterrupted(n.paused))
		n.paused = nil
	}
}

// start runs a job. One with a wait state spends the middle half of its time there.
func (s *Server) start(n *node, j job) {
	n.interrupt()
	n.LastError, n.TargetProvisionState = "", j.target
	s.enter(n, j.busy)
	total := s.duration(j.step)
	if j.wait == "" {
		s.after(total, n.unlessInterrupted(func() { s.meetFault(n, j, func() { s.complete(n, j) }) }))
		return
	}
	s.after(total/4, n.unlessInterrupted(func() {
		wait := func() { s.after(total/2, n.unlessInterrupted(func() { s.callBack(n, j) })) }
		if j.holds {
			s.enter(n, j.hold)
			n.paused = wait
			return
		}
		s.enter(n, j.wait)
		wait()
	}))
}

// callBack is the agent reporting that its part is done.
func (s *Server) callBack(n *node, j job) {
	// Ironic ignores the heartbeats of a node in maintenance.
	if n.Maintenance && n.DeployInterface != fakeInterface && j.step != StepInspect {
		n.paused = func() { s.callBack(n, j) }
		return
	}
	s.meetFault(n, j, func() {
		s.enter(n, j.busy)
		s.after(s.duration(j.step)/4, n.unlessInterrupted(func() { s.complete(n, j) }))
	})
}

func (s *Server) meetFault(n *node, j job, proceed func()) {
	s.attempt(j.step, n, n.unlessInterrupted(proceed), func(message string) {
		if j.step == StepClean {
			// A step that broke halfway leaves the hardware in an unknown state.
			n.Maintenance, n.MaintenanceReason, n.Fault = true, text(message), "clean failure"
		}
		if j.step == StepService {
			n.Maintenance, n.MaintenanceReason, n.Fault = true, text(message), "service failure"
		}
		s.fail(n, j.operation, message)
	})
}

func (s *Server) complete(n *node, j job) {
	if j.finish != nil {
		if err := j.finish(); err != nil {
			s.fail(n, j.operation, err.Error())
			return
		}
	}
	if j.next != nil {
		j.next()
		return
	}
	s.enter(n, j.target)
}

func (s *Server) fail(n *node, op operation, message string) {
	n.interrupt()
	n.loseAgent()
	n.dropToken()
	n.LastError = text(message)
	s.recordFailure(n, op, message)
	if op.step == StepUndeploy {
		s.forgetInstance(n)
	}
	s.enter(n, op.failed)
}
