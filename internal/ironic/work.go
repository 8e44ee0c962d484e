package ironic

// Running returns the verb whose work is going on, or "" if the node rests.
func (s Status) Running() Verb {
	switch s.State {
	case Verifying:
		return VerbManage
	case Inspecting, InspectWait:
		return VerbInspect
	case Cleaning, CleanWait:
		if s.Target == Manageable {
			return VerbClean
		}
		return VerbProvide
	case Adopting:
		return VerbAdopt
	case Deploying, DeployWait:
		return VerbDeploy
	case Deleting:
		return VerbUndeploy
	case Rescuing, RescueWait:
		return VerbRescue
	case Unrescuing:
		return VerbUnrescue
	case Servicing, ServiceWait:
		return VerbService
	default:
		return ""
	}
}

// AwaitsErasure reports whether the cleaning after an undeploy is running or has failed.
// A node that is taken back to "manageable", to try again, keeps its last_error.
func (s Status) AwaitsErasure() bool {
	switch s.State {
	case Cleaning, CleanWait, CleanHold, CleanFailed:
		return s.Target != Manageable
	default:
		return s.State == Manageable && s.LastError != ""
	}
}

// RunsItsSystem reports whether the host may be serving, as far as Ironic can tell.
func (s Status) RunsItsSystem() bool {
	return s.State == Active && s.PowerState != string(VerbPowerOff)
}
