package simulation

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// converge applies in bad weather, then in fair weather until that succeeds, and checks the outcome.
func (s *simulation) converge() {
	// Under -target, Terraform itself would forget the replacements that a trigger owes to the others.
	if host := pick(s, s.hosts...); s.chance(0.12) && host.workspace.trigger == host.workspace.state.upstream.trigger {
		_ = s.apply(s.badWeather, planFlags{target: host.at(pick(s, dependencyOrder...))})
	}
	var err error
	for range pick(s, 1, 1, 2) {
		s.breakAStep()
		if err = s.apply(s.badWeather, planFlags{}); err == nil {
			break
		}
		s.addChecks(err)
		time.Sleep(pick(s, 0, 20*time.Second, 40*time.Second))
	}
	if s.room.fake.ClearFaults(); err != nil {
		s.applyUntilDone()
	}
	s.finish()
}

// finish checks the outcome of an apply that has succeeded, and ends the episode.
func (s *simulation) finish() {
	// Settings that waited for an undeploy may be due now, once.
	settled := s.checkSuccess()
	if changed := s.settle(); changed || !settled {
		if err := s.try(planFlags{}); err != nil || !s.checkSuccess() {
			s.failf("deferred work does not converge: %v", err)
		}
	}
}

// applyUntilDone fails the schedule if applying again, and doing what a refusal asks, does not succeed.
func (s *simulation) applyUntilDone() {
	// The first apply may still meet the failure of a step that was already running. A host that is down may be
	// repaired only after the others have given up, if it is in another workspace or -parallelism holds it back.
	tries := 1 + len(s.workspaces)
	if slices.ContainsFunc(s.workspaces, func(w *workspace) bool { return w.parallelism < len(w.hosts) }) {
		tries++
	}
	for repaired := false; ; {
		err := s.try(planFlags{})
		switch {
		case err == nil:
			return
		case s.addChecks(err):
		case !repaired && s.repairBeforeRemoving():
			repaired = true
		case tries == 1:
			s.failf("stuck: applying again does not converge: %v", err)
		default:
			tries--
		}
	}
}

// addChecks is the cure for a plan that would take down several hosts which have neither ready nor rollout.
func (s *simulation) addChecks(err error) bool {
	unchecked := s.hosts.that(func(h *simulatedHost) bool { return h.check == "" && h.budget == 0 })
	if !errors.Is(err, errRefused) || len(unchecked.deployed()) < 2 {
		return false
	}
	s.logf("add ready to every host")
	for _, host := range unchecked {
		host.check = "tcp"
	}
	return true
}

// repairBeforeRemoving is the cure for a removal that waits for a member whose repair Terraform has put after that removal.
func (s *simulation) repairBeforeRemoving() bool {
	leaving := s.hosts.that(func(h *simulatedHost) bool { return h.joined && !h.deployed })
	down := s.hosts.deployed().that(func(h *simulatedHost) bool { return !h.isUp() })
	if len(leaving) == 0 || len(down) == 0 {
		return false
	}
	for _, host := range down {
		_ = s.try(planFlags{target: host.at(deploymentType)})
	}
	return true
}

// settle ends an episode: the machines boot and gather data, and nothing more is owed or allowed.
// It reports whether the operator had to tidy up in Ironic.
func (s *simulation) settle() (changed bool) {
	s.room.wait(0)
	s.troubled = false
	for _, host := range s.hosts {
		host.sickness = sickness{}
		if host.foreign && !host.adopted {
			s.provisionByHand(host, "deleted")
			// It may still be a member, if its deployment was only removed from state.
			s.room.call(s.t.Context(), http.MethodPatch, "/nodes/"+host.key, `[{"op": "remove", "path": "/extra/terraform_provider_ironic_rollout"}]`)
			changed = true
		}
		host.allowance, host.downIn, host.disturbed, host.hasOwnFailure = allowance{}, nil, false, false
		host.foreign, host.hasData, host.joined = host.adopted, host.deployed, host.budget > 0 && host.deployed
		host.drainedFor, host.owesAfter = "", false
	}
	return changed
}

func fairWeather() weather { return weather{} }

func (s *simulation) badWeather() weather {
	bad := weather{faultRate: pick(s, 0, 0, 0.2, 0.2, 0.4), killed: s.chance(0.6)}
	if s.chance(0.2) {
		bad.outageAt = 1 + s.random.IntN(30)
	}
	if s.chance(0.15) {
		bad.strayAt = 1 + s.random.IntN(pick(s, 6, 30))
	}
	if s.chance(0.05) {
		bad.redirect = pick(s, http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect)
	}
	if (s.hosts[0].hasBefore || s.hosts[0].hasAfter) && s.chance(0.25) {
		bad.cutAtHook = 1 + s.random.IntN(3)
	} else if s.chance(0.55) {
		bad.cutAt = 1 + s.random.IntN(pick(s, 6, 20, 120))
	}
	return bad
}

func (s *simulation) breakAStep() {
	if !s.chance(0.25) {
		return
	}
	host := pick(s, s.hosts...)
	step := pick(s, fakeironic.StepVerify, fakeironic.StepInspect, fakeironic.StepClean, fakeironic.StepDeploy, fakeironic.StepDeploy, fakeironic.StepUndeploy, fakeironic.StepService)
	s.logf("%s: the next %s fails", host.key, step)
	s.room.fake.FailStep(fakeironic.StepFault{Node: host.key, Step: step, Message: "injected", Times: 1})
	host.hasOwnFailure = true
	// The fault may also hit work that a cut run has left going.
	if step == fakeironic.StepService && (host.mayService > 0 || host.booting) {
		host.mayService++
	}
	if step == fakeironic.StepDeploy && (host.mayWrite > 0 || host.booting) {
		host.mayWrite++
		host.mayUndeploy++
	}
}
