package simulation

import (
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// judgeTurn is for an event that takes down a host which was serving.
func (s *simulation) judgeTurn(host *simulatedHost, event machineEvent) {
	if host.deployed && (host.imageFlaw.canBeForeseen() || (host.inMaintenance && event.kind == fakeironic.DiskUndeploy)) {
		s.object("preflight: %s went down for work that could have been seen to fail", host.key)
	}
	down := s.hosts.that(func(h *simulatedHost) bool { return slices.Contains(event.down, h.machine) })
	switch {
	case host.joined:
		s.judgeMember(host, event, down)
	case host.deployed && host.budget == 0:
		s.judgeUngrouped(host, event, down.deployed())
	}
}

// judgeUngrouped holds a host without rollout to a budget of 1, among the hosts that its run works on.
func (s *simulation) judgeUngrouped(host *simulatedHost, event machineEvent, down hostList) {
	run := host.workspace.latest
	for _, other := range down {
		switch {
		case other.downIn == run:
			s.object("budget: the %s of %s came while %s, which the same run took down, was not back", event.kind, host.key, other.key)
		// Otherwise each new apply of a bad image would take one more host.
		case other.downIn != nil && other.check != "" && run.plan.of(other.at(deploymentType)).writes:
			s.object("down first: the %s of %s came while %s, which an earlier run took down and this plan changes, was not back", event.kind, host.key, other.key)
		}
	}
}

// stayingBeside returns the other members that are to stay in the group.
func (s *simulation) stayingBeside(host *simulatedHost) hostList {
	return s.hosts.deployed().that(func(h *simulatedHost) bool { return h.joined && h != host })
}

// budgetFor is the smallest that any member has.
func (s *simulation) budgetFor(host *simulatedHost) int {
	budget := host.budget
	for _, other := range s.stayingBeside(host) {
		budget = min(budget, other.budget)
	}
	return budget
}

// turnReasons lists the reasons under which each kind of event may take a member down. One turn
// may both service a host and write it, and a replacement of the node too is a removal.
var turnReasons = map[string][]string{
	fakeironic.DiskRebuild:  {"rebuild", "service"},
	fakeironic.DiskUndeploy: {"reimage", "remove", "service"},
	servicing:               {"service", "rebuild", "reimage"},
	reboot:                  {"reboot"},
	powerOff:                {"power off"},
}

func (s *simulation) judgeMember(host *simulatedHost, event machineEvent, down hostList) {
	run := host.workspace.latest
	leaves := !host.deployed || run.plan.of(host.at(nodeType)).destroys
	if leaves && len(s.stayingBeside(host)) == 0 {
		return // The whole group is destroyed.
	}
	counted := down.that(func(h *simulatedHost) bool {
		return h.joined && (h.deployed || (h.downIn == run && slices.Contains(event.tearingDown, h.machine)))
	})
	if budget := s.budgetFor(host); len(counted) >= budget {
		s.object("budget: the %s of %s came while %v were down, and the budget is %d", event.kind, host.key, counted.keys(), budget)
	}
	switch {
	case !host.hasBefore:
	case event.reason == "":
		s.object("hooks: the %s of %s came without a successful before", event.kind, host.key)
	case !slices.Contains(turnReasons[event.kind], event.reason):
		s.object("hooks: before got the reason %q for the %s of %s", event.reason, event.kind, host.key)
	}
}

func (s *simulation) judgeHook(host *simulatedHost, event machineEvent) {
	isDown := slices.Contains(event.down, host.machine)
	switch {
	case s.groupIsDestroyed && host.workspace.latest.flags.target == address{}:
		s.object("hooks: %s ran for %s, although the whole group is destroyed", event.kind, host.key)
	case event.reason == "":
		s.object("hooks: %s got no reason for %s", event.kind, host.key)
	case event.kind == beforeHook && !isDown && len(event.inBefore) >= s.budgetFor(host):
		s.object("budget: before began for %s while %d other hosts were in theirs", host.key, len(event.inBefore))
	case event.kind == afterHook && isDown && host.check != "" && event.reason != "remove" && event.reason != powerOff:
		s.object("hooks: after ran for %s, which was not ready", host.key)
	}
}
