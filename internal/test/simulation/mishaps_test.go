package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// mishap does one of the things that a tired operator does to a settled fleet, or that
// happen to one. The provider may refuse; the operator then follows its advice.
func (s *simulation) mishap() {
	at := s.random.IntN(len(s.hosts))
	h := s.hosts[at]
	allRun := !slices.ContainsFunc(s.hosts, func(h *simulatedHost) bool { return !h.deployed })
	s.choose(h, []option{
		{"taint the deployment", h.deployed, func() { s.taint(h) }},
		{"-replace the deployment", h.deployed, func() { s.replace(h, deploymentType) }},
		{"-replace the node", h.deployed && !h.allocated && !h.byName, func() { s.replace(h, nodeType) }},
		{"remove from state", h.enrolled, func() { s.forget(h) }},
		{"import", h.deployed, func() { s.reimport(h) }},
		{"import, then change the image", h.deployed, func() {
			s.reimport(h)
			h.image, h.mayWrite, h.mayUndeploy = h.image+1, 1, 1
		}},
		{"apply a saved destroy after someone else redeploys", h.deployed, func() { s.destroyLate(h) }},
		{"use state from before a rebuild", h.deployed && h.onChange == "rebuild", func() { s.useOldState(h) }},
		{"rename the key", h.enrolled, func() { s.rename(h) }},
		{"remove it from a counted list", allRun && at < len(s.hosts)-1, func() { s.shift(at) }},
		{"lose the database", true, s.loseDatabase},
		{"lose the database", true, s.loseDatabase},
	})
}

// try applies once in fair weather. It may be refused, and is judged like any other.
func (s *simulation) try(flags planFlags) error { return s.apply(weather{}, flags) }

func (s *simulation) taint(h *simulatedHost) {
	tainted := s.state.get(h.at(deploymentType))
	tainted.tainted = true
	s.state.put(h.at(deploymentType), tainted)
	before := h.writes
	h.mayWrite, h.mayUndeploy = 1, 1
	if s.converge(); h.writes == before {
		s.failf("success, but %s was not reimaged", h.key)
	}
}

func (s *simulation) replace(h *simulatedHost, resource string) {
	before := h.writes
	h.mayWrite, h.mayUndeploy = 1, 1
	switch err := s.try(planFlags{replace: h.at(resource)}); {
	case err != nil && resource == nodeType && strings.Contains(err.Error(), "An import never reimages") && h.writes == before:
		h.mayWrite, h.mayUndeploy = 0, 0
	case err != nil:
		s.failf("-replace failed: %v", err)
	case h.writes == before:
		s.failf("success, but %s was not reimaged", h.key)
	}
}

// forget is "terraform state rm" of some of a host's resources, or of all.
func (s *simulation) forget(h *simulatedHost) {
	all := s.chance(0.4)
	for _, resource := range dependencyOrder {
		if all || s.chance(0.5) {
			s.state.remove(h.at(resource))
		}
	}
	// A host that was imported has no marker to know it by.
	if s.try(planFlags{}) != nil {
		s.reimport(h)
	}
}

func (s *simulation) reimport(h *simulatedHost) {
	ctx, plugin, network := s.start(weather{})
	defer network.cut()
	for at := range s.configuration() {
		id := h.key
		if at.resource == allocationType {
			id = fmt.Sprint("allocation-", h.number)
		}
		if at.key == h.key && (at.resource == deploymentType || s.state.get(at).value.IsNull() || at.resource == nodeType && h.number%2 == 0) {
			s.state.put(at, must(plugin.importResource(ctx, at, id)))
		}
	}
	s.converge()
}

func (s *simulation) destroyLate(h *simulatedHost) {
	if s.chance(0.5) {
		// A system that the provider did not deploy has no claim to tell it by.
		s.redeployByHand(h)
		s.state.remove(h.at(allocationType))
		ctx, plugin, network := s.start(weather{})
		defer network.cut()
		s.state.put(h.at(deploymentType), must(plugin.importResource(ctx, h.at(deploymentType), h.key)))
	}
	h.deployed = false
	saved, err := s.plan(weather{}, planFlags{}, s.configuration())
	if err != nil {
		s.failf("planning the destroy: %v", err)
	}
	s.redeployByHand(h)
	s.logf("  saved plan: %v", s.applySaved(saved, weather{}))
	s.state.remove(h.at(deploymentType))
}

func (s *simulation) useOldState(h *simulatedHost) {
	old := s.state.clone()
	h.image, h.mayWrite = h.image+1, 1
	s.converge()
	current := s.state
	s.state, h.deployed = old, false
	_ = s.try(planFlags{})
	s.state, h.deployed = current, true
}

// move is a moved block for each resource of a host.
func (s *simulation) move(from, to string) {
	for _, resource := range dependencyOrder {
		s.state.put(address{resource, to}, s.state.get(address{resource, from}))
		s.state.remove(address{resource, from})
	}
}

func (s *simulation) rename(h *simulatedHost) {
	old := h.key
	h.key += "x"
	s.hide(h)
	if s.chance(0.3) || s.try(planFlags{}) != nil {
		s.move(old, h.key)
	}
}

// shift removes a host from the middle of a list, so that each later one gets the key of the one before.
func (s *simulation) shift(at int) {
	var keys []string
	for _, h := range s.hosts[at:] {
		keys = append(keys, h.key)
	}
	for i, h := range s.hosts[at+1:] {
		h.key = keys[i]
	}
	s.hosts[at].remove()
	if s.try(planFlags{}) == nil {
		s.failf("success, although each node now stands for another machine")
	}
	for i, h := range s.hosts[at:] {
		h.key = keys[i]
	}
}

func (s *simulation) loseDatabase() {
	// As the guide says, a node whose state is from before its undeploy would be adopted too.
	if slices.ContainsFunc(s.hosts, func(h *simulatedHost) bool { return h.enrolled && !h.deployed }) {
		_ = s.try(planFlags{})
	}
	time.Sleep(time.Minute)
	s.install()
	for _, h := range s.hosts {
		h.trusted = true
	}
	if s.try(planFlags{}) == nil {
		return // Nothing ran, or the judge would have spoken.
	}
	defer func() { s.onLostHost = "" }()
	if s.onLostHost = "adopt"; s.chance(0.25) {
		s.onLostHost = "redeploy"
		for _, h := range s.hosts {
			if h.deployed {
				h.mayWrite, h.mayUndeploy = 1, 1
			}
		}
	}
	s.logf("on_lost_host = %s", s.onLostHost)
	s.converge()
}
