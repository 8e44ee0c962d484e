package fakeironic

import (
	"cmp"
	"net/http"
	"slices"
)

// verb is the target of a provision request.
type verb string

const (
	verbManage   verb = "manage"
	verbProvide  verb = "provide"
	verbInspect  verb = "inspect"
	verbClean    verb = "clean"
	verbAdopt    verb = "adopt"
	verbActive   verb = "active"
	verbRebuild  verb = "rebuild"
	verbDeleted  verb = "deleted"
	verbAbort    verb = "abort"
	verbRescue   verb = "rescue"
	verbUnrescue verb = "unrescue"
	verbUnhold   verb = "unhold"
	verbService  verb = "service"
)

var (
	verbAliases = map[verb]verb{"deploy": verbActive, "undeploy": verbDeleted}
	verbSince   = map[verb]int{
		verbManage: 4, verbProvide: 4, verbInspect: 6, verbAbort: 13, verbClean: 15, verbAdopt: 17,
		verbRescue: 38, verbUnrescue: 38, "deploy": 73, "undeploy": 73, verbUnhold: 85, verbService: 87,
	}
)

type provisionRequest struct {
	Target         verb          `json:"target"`
	ConfigDrive    any           `json:"configdrive"`
	CleanSteps     []stepRequest `json:"clean_steps"`
	DeploySteps    []stepRequest `json:"deploy_steps"`
	ServiceSteps   []stepRequest `json:"service_steps"`
	RescuePassword string        `json:"rescue_password"`
	Runbook        string        `json:"runbook"`
	DisableRamdisk *bool         `json:"disable_ramdisk"`
}

func (s *Server) putProvisionState(r *request, n *node) (any, error) {
	var body provisionRequest
	if err := decode(r.body, &body); err != nil {
		return nil, err
	}
	if verbSince[body.Target] > r.version {
		return nil, errTooNew
	}
	action := cmp.Or(verbAliases[body.Target], body.Target)
	if action == verbActive || action == verbRebuild {
		if err := n.checkNotInMaintenance("provisioning"); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(states[n.ProvisionState].verbs, action) {
		return nil, firstError(n.checkUnlocked(), wrongState(string(body.Target), n, string(n.ProvisionState)))
	}
	if body.Runbook != "" {
		if err := s.useRunbook(r, n, &body); err != nil {
			return nil, err
		}
	}
	if err := firstError(body.check(r.version), s.acquire(n)); err != nil {
		return nil, err
	}
	return nil, s.perform(action, n, body)
}

func wrongState(action string, n *node, current string) error {
	return badRequest("The requested action %q can not be performed on node %q while it is in state %q.", action, n.UUID, current)
}

// check looks at the verb as it was sent: Ironic takes no config drive with the alias "deploy".
func (p provisionRequest) check(version int) error {
	deploys := p.Target == verbActive || p.Target == verbRebuild
	switch {
	case p.ConfigDrive != nil && !deploys:
		return badRequest("Adding a config drive is only supported when setting provision state to active, rebuild")
	case p.DeploySteps != nil && version < 69, p.DisableRamdisk != nil && version < 70:
		return errTooNew
	case len(p.DeploySteps) > 0 && !deploys:
		return badRequest(`"deploy_steps" is only valid when setting target provision state to active or rebuild`)
	case p.DisableRamdisk != nil && p.Target != verbClean:
		return badRequest("disable_ramdisk is supported only with manual cleaning")
	case len(p.CleanSteps) > 0 && p.Target != verbClean:
		return badRequest(`"clean_steps" is only valid when setting target provision state to clean`)
	case len(p.CleanSteps) == 0 && p.Target == verbClean:
		return badRequest(`"clean_steps" is required when setting target provision state to clean`)
	case (len(p.ServiceSteps) > 0) != (p.Target == verbService):
		return badRequest(`"service_steps" is required, and only valid, when setting target provision state to service`)
	case (p.RescuePassword != "") != (p.Target == verbRescue):
		return badRequest(`A non-empty "rescue_password" is required, and only valid, when setting target provision state to rescue`)
	}
	return firstError(checkConfigDrive(p.ConfigDrive, version),
		checkSteps("clean_steps", p.CleanSteps), checkSteps("service_steps", p.ServiceSteps), checkSteps("deploy_steps", p.DeploySteps))
}

func (s *Server) perform(action verb, n *node, body provisionRequest) error {
	switch action {
	case verbManage:
		s.manage(n)
	case verbProvide:
		return s.provide(n)
	case verbInspect:
		return s.inspect(n)
	case verbClean:
		return s.cleanManually(n, body.CleanSteps)
	case verbAdopt:
		s.start(n, job{operation: adoptOperation, target: active, finish: func() error { return validatePower(n) }})
	case verbActive, verbRebuild:
		return s.deploy(n, body)
	case verbDeleted:
		return s.undeploy(n)
	case verbAbort:
		s.abort(n)
	case verbRescue:
		return s.startRescue(n, rescueOperation, rescue)
	case verbUnrescue:
		return s.startRescue(n, unrescueOperation, active)
	case verbUnhold:
		s.unhold(n)
	case verbService:
		return s.service(n, body.ServiceSteps)
	default:
		return failure(http.StatusBadRequest, "The requested action %q could not be understood.", action)
	}
	return nil
}

func (s *Server) manage(n *node) {
	if n.ProvisionState != enroll {
		// Immediate, and last_error stays.
		s.enter(n, manageable)
		return
	}
	s.start(n, job{operation: verifyOperation, target: manageable, finish: func() error {
		if err := validatePower(n); err != nil {
			return badRequest("Failed to validate power driver interface for node %s. Error: %v", n.UUID, err)
		}
		n.drivePower(cmp.Or(n.PowerState, powerOff))
		n.readBIOS(s.options.BIOS)
		return nil
	}})
}

func (s *Server) abort(n *node) {
	if n.ProvisionState == serviceFailed {
		s.enter(n, active)
		return
	}
	op := interruptible(n.ProvisionState)
	message := "By request, the " + string(op.step) + " operation was aborted"
	if op.step == StepInspect {
		message = "Inspection was aborted by request."
	}
	s.fail(n, op, message)
}

func (s *Server) unhold(n *node) {
	op := interruptible(n.ProvisionState)
	if n.paused == nil {
		// The hold came from ForceState, so no job waits behind it.
		s.start(n, job{operation: op, target: n.TargetProvisionState})
		return
	}
	s.enter(n, op.wait)
	s.resume(n)
}

func (s *Server) service(n *node, steps []stepRequest) error {
	if err := firstError(n.checkNotInMaintenance("service"), validatePower(n)); err != nil {
		return err
	}
	if slices.ContainsFunc(steps, stepRequest.writesDisk) {
		s.touchDisk(n, DiskService)
	}
	s.start(n, job{operation: serviceOperation, target: active, holds: holds(steps), finish: func() error { return runSteps(n, "service", steps) }})
	n.ServiceStep, n.DriverInternalInfo["service_steps"] = object{"interface": steps[0].Interface, "step": steps[0].Step}, steps
	return nil
}

func (s *Server) startRescue(n *node, op operation, target state) error {
	if err := firstError(n.checkNotInMaintenance(string(op.busy)), n.checkSupports("rescue")); err != nil {
		return err
	}
	s.start(n, job{operation: op, target: target})
	return nil
}
