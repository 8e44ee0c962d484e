package simulation

import (
	"errors"
	"strings"
	"time"
)

// mishap does one of the things that a tired operator does to a settled fleet, or that
// happen to one. The provider may refuse; the operator then follows its advice.
func (s *simulation) mishap() {
	h := pick(s, s.hosts...)
	space := h.workspace
	allRun := len(s.hosts.deployed()) == len(s.hosts) && len(s.workspaces) == 1
	// Two nodes cannot have one name, so create_before_destroy cannot replace one.
	hasReplaceableNode := func(h *simulatedHost) bool {
		return h.deployed && !h.allocated && !h.byName && !space.createBeforeDestroy
	}
	replaceable := space.hosts.that(hasReplaceableNode)
	s.choose(h.key, []option{
		{"taint the deployment", h.deployed, func() { h.taint(); s.converge() }},
		{"-replace the deployment", h.deployed, func() { s.replace(h, deploymentType) }},
		{"-replace the node", hasReplaceableNode(h), func() { s.replace(h, nodeType) }},
		{"-replace more nodes than the budget", len(replaceable) > max(1, h.budget), func() { s.replaceNodes(replaceable) }},
		{"remove from state", h.enrolled, func() { s.forget(h) }},
		{"import", h.deployed, func() { s.reimport(h) }},
		{"import, then change the image", h.deployed, func() { s.reimport(h); h.upgrade(); s.converge() }},
		{"ignore a new image, then stop ignoring it", h.deployed, func() { s.ignoreForAWhile(h) }},
		{"apply a saved destroy after someone else redeploys", h.deployed, func() { s.destroyLate(h) }},
		{"use state from before a rebuild", h.deployed && !h.erasesOnChange(), func() { s.useOldState(h) }},
		{"rename the key", h.enrolled, func() { s.rename(h) }},
		{"remove it from a counted list", allRun && h.number < len(s.hosts)-1, func() { s.shift(h.number) }},
		{"lose the database", true, s.loseDatabase},
		{"lose the database", true, s.loseDatabase},
	})
}

func (s *simulation) replace(h *simulatedHost, resource string) {
	h.oweReplacement()
	switch err := s.try(planFlags{replace: []address{h.at(resource)}}); {
	case err != nil && resource == nodeType && strings.Contains(err.Error(), "An import never reimages") && !h.disturbed:
		h.allowance = allowance{}
		s.converge()
	case err != nil:
		s.failf("-replace failed: %v", err)
	default:
		s.finish()
	}
}

// replaceNodes cannot be done in turn, since Terraform destroys every old node before it creates one.
func (s *simulation) replaceNodes(hosts hostList) {
	var flags planFlags
	for _, h := range hosts {
		flags.replace = append(flags.replace, h.at(nodeType))
		h.allowReimage()
	}
	if err := s.try(flags); !errors.Is(err, errRefused) {
		s.failf("the plan did not fail, and its apply ended with: %v", err)
	}
	s.settle()
}

// forget is "terraform state rm" of some of a host's resources, or of all.
func (s *simulation) forget(h *simulatedHost) {
	all := s.chance(0.4)
	for _, resource := range dependencyOrder {
		if all || s.chance(0.5) {
			h.workspace.state.remove(h.at(resource))
		}
	}
	// A host that was imported has no marker to know it by.
	if s.try(planFlags{}) != nil {
		s.reimport(h)
	} else {
		s.finish()
	}
}

func (s *simulation) reimport(h *simulatedHost) {
	blocks := h.workspace.configuration().blocks
	for _, resource := range dependencyOrder {
		missing := h.workspace.state.get(h.at(resource)).value.IsNull()
		if blocks[h.at(resource)].set != nil && (missing || resource == deploymentType || resource == nodeType && h.number%2 == 0) {
			s.importResource(h, resource)
		}
	}
	s.converge()
}

func (s *simulation) ignoreForAWhile(h *simulatedHost) {
	usual := h.onChange
	h.onChange, h.image = "ignore", h.image+1
	s.applyUntilDone()
	h.onChange = usual
	h.allowNewContent()
	s.converge()
}

func (s *simulation) destroyLate(h *simulatedHost) {
	if s.chance(0.5) {
		// A system that the provider did not deploy has no claim to tell it by.
		s.redeployByHand(h)
		h.workspace.state.remove(h.at(allocationType))
		s.importResource(h, deploymentType)
	}
	h.deployed = false
	saved := s.plan(s.newRun(h.workspace, weather{}, planFlags{}))
	if saved.err != nil {
		s.failf("planning the destroy: %v", saved.err)
	}
	s.redeployByHand(h)
	_ = s.applySaved(saved)
	h.workspace.state.remove(h.at(deploymentType))
	s.converge()
}

func (s *simulation) useOldState(h *simulatedHost) {
	space := h.workspace
	old := space.state.clone()
	h.upgrade()
	s.converge()
	current := space.state
	space.state, h.deployed = old, false
	_ = s.try(planFlags{})
	space.state, h.deployed = current, true
	s.applyUntilDone()
	s.finish()
}

func (s *simulation) rename(h *simulatedHost) {
	old := h.key
	h.key += "x"
	s.hide(h)
	if s.chance(0.3) || s.try(planFlags{}) != nil {
		s.logf("add moved blocks")
		for _, resource := range dependencyOrder {
			from := address{resource: resource, key: old}
			h.workspace.state.put(h.at(resource), h.workspace.state.get(from))
			h.workspace.state.remove(from)
		}
	}
	s.converge()
}

// shift removes a host from the middle of a list, so that each later one gets the key of the one before.
func (s *simulation) shift(at int) {
	keys := s.hosts[at:].keys()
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
	s.converge()
}

func (s *simulation) loseDatabase() {
	// As the guide says, a node whose state is from before its undeploy would be adopted too.
	if len(s.hosts.that(func(h *simulatedHost) bool { return h.enrolled && !h.deployed })) > 0 {
		_ = s.try(planFlags{})
	}
	time.Sleep(time.Minute)
	s.install()
	// A node that asks for no boot is simply enrolled anew under -target, after which its host must be imported by hand.
	if running := s.hosts.deployed().that(func(h *simulatedHost) bool { return h.available || h.inspect }); len(running) > 0 && s.chance(0.3) {
		s.begin("-target a node")
		_ = s.try(planFlags{target: pick(s, running...).at(nodeType)})
	}
	s.recoverLostHosts()
}

// restoreOlderDatabase creates the fleet in two applies, and then gives Ironic the database that it had between them.
func (s *simulation) restoreOlderDatabase() {
	running := s.hosts.deployed()
	for _, h := range running {
		h.deployed = false
	}
	s.applyUntilDone()
	restore := s.room.fake.Backup()
	time.Sleep(time.Minute)
	for _, h := range running {
		h.deployed = true
	}
	s.applyUntilDone()
	s.settle()
	s.begin("restore the database from before the deploy")
	restore()
	s.recoverLostHosts()
}

func (s *simulation) recoverLostHosts() {
	for _, h := range s.hosts {
		h.firmwareIsUnknown = true
	}
	if s.try(planFlags{}) == nil {
		s.finish() // Nothing ran, or the judge would have spoken.
		return
	}
	defer func() { s.onLostHost = "" }()
	if s.onLostHost = "adopt"; s.chance(0.25) {
		s.onLostHost = "redeploy"
		for _, h := range s.hosts.deployed() {
			h.allowReimage()
		}
	}
	s.begin("on_lost_host = " + s.onLostHost)
	s.converge()
}
