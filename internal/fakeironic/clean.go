package fakeironic

func (s *Server) provide(n *node) error {
	if n.Retired {
		return badRequest("The providing operation can't be performed on node %s because it is retired.", n.UUID)
	}
	s.cleanAutomatically(n)
	return nil
}

func (s *Server) cleanAutomatically(n *node) {
	if n.AutomatedClean != nil && !*n.AutomatedClean {
		n.LastError = ""
		s.enter(n, available)
		return
	}
	target := available
	if n.Retired {
		target = manageable
	}
	s.touchDisk(n, DiskClean)
	noAgent := s.useAgent(n, StepClean)
	s.start(n, job{operation: cleanOperation, target: target, finish: func() error {
		s.releaseAgent(n)
		return noAgent
	}})
	n.CleanStep = object{"interface": "deploy", "step": "erase_devices_metadata", "abortable": true}
}

func (s *Server) cleanManually(n *node, steps []stepRequest) error {
	if err := firstError(n.checkNotInMaintenance("cleaning"), validatePower(n)); err != nil {
		return err
	}
	s.touchDisk(n, DiskClean)
	noAgent := s.useAgent(n, StepClean)
	s.start(n, job{operation: cleanOperation, target: manageable, holds: holds(steps), finish: func() error {
		if s.releaseAgent(n); noAgent != nil {
			return noAgent
		}
		return runSteps(n, "clean", steps)
	}})
	n.CleanStep = object{"interface": steps[0].Interface, "step": steps[0].Step, "abortable": true}
	n.DriverInternalInfo["clean_steps"] = steps
	return nil
}
