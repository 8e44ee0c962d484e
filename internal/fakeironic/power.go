package fakeironic

import "strings"

const (
	powerOn  text = "power on"
	powerOff text = "power off"
)

// powerOutcomes maps each power request to the state that it ends in.
var powerOutcomes = map[string]text{
	"power on": powerOn, "rebooting": powerOn, "soft rebooting": powerOn,
	"power off": powerOff, "soft power off": powerOff,
}

// drivePower is a change of power as a side effect of a step. Fake hardware has none.
func (n *node) drivePower(to text) {
	if n.PowerInterface != fakeInterface {
		n.PowerState = to
	}
	if to == powerOff {
		n.loseAgent()
	}
}

func (s *Server) putPowerState(r *request, n *node) (any, error) {
	var body struct {
		Target  string `json:"target"`
		Timeout *int   `json:"timeout"`
	}
	if err := decode(r.body, &body); err != nil {
		return nil, err
	}
	outcome, known := powerOutcomes[body.Target]
	switch {
	case (strings.HasPrefix(body.Target, "soft") || body.Timeout != nil) && r.version < 27:
		return nil, errTooNew
	case body.Timeout != nil && *body.Timeout < 1:
		return nil, badRequest("timeout has to be positive integer")
	case !known:
		return nil, wrongState(body.Target, n, string(n.PowerState))
	case n.ProvisionState.in(cleaning, cleanWait):
		return nil, wrongState(body.Target, n, string(n.ProvisionState))
	}
	if err := firstError(s.acquire(n), validatePower(n)); err != nil {
		return nil, err
	}
	n.TargetPowerState, n.LastError, n.Reservation = outcome, "", conductorHost
	n.UpdatedAt = s.stampAfter(n.UpdatedAt)
	n.DriverInternalInfo["last_power_state_change"] = n.UpdatedAt.UTC().Format(noteTime)
	release := func() {
		n.TargetPowerState, n.UpdatedAt = "", s.stampAfter(n.UpdatedAt)
		if states[n.ProvisionState].kind != busy {
			n.Reservation = ""
		}
	}
	succeed := n.unlessInterrupted(func() {
		if body.Target != string(powerOn) {
			n.loseAgent()
		}
		n.PowerState = outcome
		release()
	})
	s.after(s.duration(StepPower), n.unlessInterrupted(func() {
		s.attempt(StepPower, n, succeed, func(message string) {
			n.LastError = text(message)
			release()
		})
	}))
	return nil, nil
}
