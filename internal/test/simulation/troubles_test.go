package simulation

import (
	"net/http"
	"time"
)

// sickHost changes the fleet while something is wrong with one host. The applies may fail, but
// must harm no other host. They converge once the operator has dealt with it.
func (s *simulation) sickHost() {
	running := s.hosts.deployed()
	if len(running) == 0 {
		s.editEachHost()
		return
	}
	h, cure, renewsAll := pick(s, running...), func() {}, false
	crash := func() {
		h.upAt = time.Time{}
		cure = func() {
			// A new system repairs it with no help, and a removal needs no repair.
			if !renewsAll && h.deployed && !h.disturbed && h.downIn == nil && !h.booting && h.upAt.IsZero() {
				h.upAt = time.Now()
			}
		}
	}
	s.choose(h.key, []option{
		{"it is in maintenance", true, func() {
			h.inMaintenance = true
			s.byHand(http.MethodPut, "/nodes/"+h.key+"/maintenance", `{"reason": "a fan"}`)
			cure = func() { s.room.call(s.t.Context(), http.MethodDelete, "/nodes/"+h.key+"/maintenance", "") }
		}},
		{"it is down", h.check != "", crash},
		{"it is down", h.check != "" && h.budget > 0, crash},
		{"it passes one check in five", h.check != "" && h.budget > 0, func() { h.flaps = true }},
		{"Ironic refuses its deploy", true, func() { h.refusesDeploys, h.hasOwnFailure = true, true }},
		{"its before fails", h.hasBefore, func() { h.failingHook = beforeHook }},
		{"its after fails", h.hasAfter, func() { h.failingHook = afterHook }},
		{"every ready names the cluster's address", h.check != "" && len(running) > 1 && len(s.workspaces) == 1 && s.chance(0.5), func() {
			own := h.check
			s.setChecks(clusterAddress)
			cure = func() { s.setChecks(own) }
		}},
	})
	renewsAll = s.editFleet()

	s.troubled = true
	done := false
	for tries := pick(s, 1, 2); tries > 0 && !done; tries-- {
		err := s.try(planFlags{})
		if s.addChecks(err) {
			err = s.try(planFlags{})
		}
		done = err == nil && h.check != clusterAddress
	}
	s.logf("the operator deals with it")
	s.room.wait(10 * time.Minute)
	cure()
	if h.sickness = (sickness{}); !done {
		s.applyUntilDone()
	}
	s.finish()
}

func (s *simulation) setChecks(kind string) {
	for _, h := range s.hosts {
		h.check = kind
	}
}

// badImage gives every host an image that proves bad, and then undoes that edit.
func (s *simulation) badImage() {
	flaw := pick(s, leftTheMirror, portRefuses, misspeltKey, corrupt, tooLarge, neverServes)
	if flaw == neverServes && s.hosts[0].check == "" {
		flaw = tooLarge
	}
	s.begin("fleet: change to an image that " + string(flaw))
	good := map[*simulatedHost]int{}
	for _, h := range s.hosts {
		good[h], h.image, h.imageFlaw = h.image, flawedImage, flaw
		h.allowNewContent()
	}

	s.troubled = true
	if flaw != leftTheMirror {
		s.room.mirror.spoil(flaw)
	}
	saved := s.planAll(fairWeather, planFlags{})
	s.room.mirror.spoil(flaw)
	if s.applySaved(saved...) == nil && len(s.hosts.deployed()) > 0 {
		s.failf("success, although the image %s", flaw)
	}
	if s.chance(0.4) {
		_ = s.try(planFlags{})
	}

	s.begin("undo that")
	for _, h := range s.hosts {
		if h.image, h.imageFlaw, h.allowance = good[h], "", (allowance{}); h.disturbed {
			h.allowNewContent()
		}
	}
	if s.chance(0.5) {
		s.converge()
	} else {
		s.applyUntilDone()
		s.finish()
	}
	s.room.mirror.spoil("")
}
