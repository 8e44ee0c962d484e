package fakeironic

import "slices"

// state is a provision state.
type state string

const (
	enroll         state = "enroll"
	verifying      state = "verifying"
	manageable     state = "manageable"
	available      state = "available"
	active         state = "active"
	deleting       state = "deleting"
	teardownError  state = "error"
	inspecting     state = "inspecting"
	inspectWait    state = "inspect wait"
	inspectFailed  state = "inspect failed"
	cleaning       state = "cleaning"
	cleanWait      state = "clean wait"
	cleanHold      state = "clean hold"
	cleanFailed    state = "clean failed"
	deploying      state = "deploying"
	deployWait     state = "wait call-back"
	deployHold     state = "deploy hold"
	deployFailed   state = "deploy failed"
	adopting       state = "adopting"
	adoptFailed    state = "adopt failed"
	rescue         state = "rescue"
	rescuing       state = "rescuing"
	rescueWait     state = "rescue wait"
	rescueFailed   state = "rescue failed"
	unrescuing     state = "unrescuing"
	unrescueFailed state = "unrescue failed"
	servicing      state = "servicing"
	serviceWait    state = "service wait"
	serviceHold    state = "service hold"
	serviceFailed  state = "service failed"
)

type stateKind int

const (
	stable  stateKind = iota // Has no target.
	busy                     // A conductor works on the node and holds its lock.
	waiting                  // The host works; the lock is free.
	held
	failed
)

// states gives each state its kind, its usual target and the verbs that it accepts.
var states = map[state]struct {
	kind   stateKind
	target state
	verbs  []verb
}{
	enroll:         {stable, "", []verb{verbManage}},
	manageable:     {stable, "", []verb{verbProvide, verbClean, verbInspect, verbAdopt}},
	available:      {stable, "", []verb{verbActive, verbManage}},
	active:         {stable, "", []verb{verbDeleted, verbRebuild, verbRescue, verbService}},
	rescue:         {stable, "", []verb{verbUnrescue, verbRescue, verbDeleted}},
	teardownError:  {stable, "", []verb{verbDeleted, verbRebuild}},
	verifying:      {busy, manageable, nil},
	inspecting:     {busy, manageable, nil},
	cleaning:       {busy, available, nil},
	deploying:      {busy, active, nil},
	deleting:       {busy, available, nil},
	adopting:       {busy, active, nil},
	rescuing:       {busy, rescue, nil},
	unrescuing:     {busy, active, nil},
	servicing:      {busy, active, nil},
	inspectWait:    {waiting, manageable, []verb{verbAbort}},
	cleanWait:      {waiting, available, []verb{verbAbort}},
	deployWait:     {waiting, active, []verb{verbDeleted}},
	rescueWait:     {waiting, rescue, []verb{verbAbort, verbDeleted}},
	serviceWait:    {waiting, active, []verb{verbAbort, verbDeleted}},
	cleanHold:      {held, available, []verb{verbUnhold, verbAbort}},
	deployHold:     {held, active, []verb{verbUnhold, verbAbort}},
	serviceHold:    {held, active, []verb{verbUnhold, verbAbort, verbService}},
	inspectFailed:  {failed, manageable, []verb{verbManage, verbInspect}},
	cleanFailed:    {failed, available, []verb{verbManage}},
	deployFailed:   {failed, active, []verb{verbActive, verbRebuild, verbDeleted}},
	adoptFailed:    {failed, active, []verb{verbManage, verbAdopt}},
	rescueFailed:   {failed, rescue, []verb{verbRescue, verbUnrescue, verbDeleted}},
	unrescueFailed: {failed, active, []verb{verbRescue, verbUnrescue, verbDeleted}},
	serviceFailed:  {failed, active, []verb{verbService, verbRescue, verbDeleted, verbAbort}},
}

func (st state) MarshalJSON() ([]byte, error) { return text(st).MarshalJSON() }

func (st state) in(candidates ...state) bool { return slices.Contains(candidates, st) }

// asOf hides the states that a microversion does not know.
func (st state) asOf(version int) state {
	switch {
	case st == available && version < 2:
		return ""
	case st == inspectWait && version < 39:
		return inspecting
	}
	return st
}

// enter moves the node to next. It keeps the target, unless next is stable.
func (s *Server) enter(n *node, next state) {
	n.ProvisionState, n.Reservation = next, ""
	n.ProvisionUpdatedAt = s.stampAfter(n.ProvisionUpdatedAt)
	n.UpdatedAt = s.stampAfter(n.UpdatedAt)
	kind := states[next].kind
	if kind == busy {
		n.Reservation = conductorHost
	}
	if kind == stable {
		n.TargetProvisionState = ""
	}
	if kind == stable || kind == failed {
		n.CleanStep, n.DeployStep, n.ServiceStep = object{}, object{}, object{}
		delete(n.DriverInternalInfo, "clean_steps")
		delete(n.DriverInternalInfo, "service_steps")
	}
}
