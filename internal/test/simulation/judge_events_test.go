package simulation

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// judge fails the schedule with all its objections to the runs that have just ended.
// crowded says that a run may have found its group without room, through no fault of its own.
func (s *simulation) judge(runs []*terraformRun, crowded bool) {
	for _, event := range s.room.takeEvents() {
		host := s.hosts[event.machine.number]
		if event.kind == beforeHook || event.kind == afterHook {
			s.judgeHook(host, event)
			continue
		}
		s.judgeVerb(host, event)
		s.judgeFounding(host, event)
		// Hosts that are planned anew are first deploys to the provider, and those take no turn.
		if !slices.Contains(event.down, host.machine) && s.onLostHost != "redeploy" {
			s.judgeTurn(host, event)
			host.downIn = host.workspace.latest
		}
		host.undergo(event)
	}
	for _, run := range runs {
		s.judgeEnding(run, crowded)
	}
	if len(s.objections) > 0 {
		s.failf("%s", strings.Join(s.objections, " | "))
	}
}

func (s *simulation) object(format string, args ...any) {
	if objection := fmt.Sprintf(format, args...); !slices.Contains(s.objections, objection) {
		s.objections = append(s.objections, objection)
	}
}

// judgeVerb checks that an edit called for what happened to a machine. A warning
// is no excuse; but the plan must have had one, and an attribute to match.
func (s *simulation) judgeVerb(host *simulatedHost, event machineEvent) {
	plan := host.workspace.latest.plan
	endsAnUndeploy := host.lastDiskEvent == fakeironic.DiskUndeploy && event.kind == fakeironic.DiskClean
	switch calledFor := host.charge(event); {
	case erases(event) && host.hasData && !host.mayEraseData:
		s.object("data: the %s of %s erased data disks, which no edit asked for", event.kind, host.key)
	case !calledFor && !endsAnUndeploy:
		s.object("uncalled for: no edit called for the %s of %s", event.kind, host.key)
	case event.kind == reboot || event.kind == powerOff || endsAnUndeploy:
	case event.kind == servicing:
		if !plan.showsServicing(host) {
			s.object("unannounced: the plan did not show the servicing of %s", host.key)
		}
	case !plan.warnsOf(host):
		s.object("unannounced: the plan had no warning of the %s of %s", event.kind, host.key)
	case !plan.shows(host, event.kind):
		s.object("unannounced: no disk_action showed the %s of %s", event.kind, host.key)
	}
}

// judgeEnding checks how a run ended, and how it left the hosts that it took down.
func (s *simulation) judgeEnding(run *terraformRun, crowded bool) {
	switch err := run.err; {
	case errors.Is(err, errInconsistent):
		s.object("%v", err)
	case run.refused:
		return
	case err != nil && run.weather != (weather{}) && run.weather.passes() && !crowded && !s.hasReasonToFail(run):
		s.object("fragile: a passing fault failed the apply: %v", err)
	}
	for _, host := range run.workspace.hosts {
		if run.err != nil && run.workspace.createBeforeDestroy && !run.weather.passes() {
			host.forgiveLostCreate()
		}
		switch {
		case host.downIn != run:
		case host.deployed && run.weather.passes() && !host.hasOwnFailure && !host.booting && host.upAt.IsZero() && host.power != powerOff:
			s.object("stranded: %s was left down, although nothing failed on it", host.key)
		case run.err == nil && host.hasAfter && host.owesAfter && host.drainedFor == "remove":
			s.object("hooks: %s was removed in its turn, and its after did not run", host.key)
		}
	}
}

// hasReasonToFail reports whether something other than the weather stood in a run's way.
func (s *simulation) hasReasonToFail(run *terraformRun) bool {
	obstacles := s.hosts.deployed().that(func(h *simulatedHost) bool {
		if h.budget > 0 { // Someone else took this member down, or it had yet to be deployed.
			return h.downIn == nil && (h.disturbed || !h.isUp())
		}
		// A value that was unknown has put off the refusal of a host without a check until apply.
		return h.check == "" && len(s.hosts) > 1 && len(run.plan.of(h.at(deploymentType)).deferred)+len(run.plan.of(h.at(nodeType)).deferred) > 0
	})
	// A node that is targeted alone cannot have its deployment's hooks or command.
	lacksHooks := run.flags.target != address{} && strings.Contains(run.err.Error(), "skip_hooks")
	// A taint does not say which host it concerns, so with an unknown node_uuid it is refused, and only at apply.
	hidesTaint := strings.Contains(run.err.Error(), "terraform untaint") && slices.ContainsFunc(s.hosts, func(h *simulatedHost) bool {
		return slices.Contains(run.plan.of(h.at(deploymentType)).deferred, "node_uuid")
	})
	// Under -target a destroy leaves members behind, so the group stays, and one that is down counts.
	leavesSickMember := s.groupIsDestroyed && run.flags.target != address{} && strings.Contains(run.err.Error(), "fails its check")
	return s.troubled || leavesSickMember || lacksHooks || hidesTaint || len(obstacles) > 0 || strings.Contains(run.err.Error(), "injected")
}

var wipeWarning = regexp.MustCompile(`^Host (.*) (will|may) be (cleaned|imaged|rebuilt|reimaged|undeployed)$`)

func (p terraformPlan) warnsOf(host *simulatedHost) bool {
	deployment := p.of(host.at(deploymentType))
	if deployment.forced || p.of(host.at(nodeType)).forced {
		return true // Terraform drops the warnings of such a replacement.
	}
	unnamed := host.allocated || slices.Contains(deployment.deferred, "node_uuid")
	return slices.ContainsFunc(p.warnings(), func(warning string) bool {
		found := wipeWarning.FindStringSubmatch(warning)
		return found != nil && (strings.Contains(found[1], strings.TrimRight(host.key, "x")) || unnamed)
	})
}

func (p terraformPlan) showsServicing(host *simulatedHost) bool {
	return p.of(host.at(deploymentType)).shown("downtime") != "none" ||
		slices.ContainsFunc(p.warnings(), regexp.MustCompile(`^Host `+host.key+` (will|may) be rebooted$`).MatchString)
}

// shows is what a policy on the plan's JSON would see.
func (p terraformPlan) shows(host *simulatedHost, kind string) bool {
	node, deployment := p.of(host.at(nodeType)), p.of(host.at(deploymentType))
	allows := func(actions ...string) bool {
		return slices.Contains(append(actions, "unknown"), deployment.shown("disk_action"))
	}
	switch kind {
	case fakeironic.DiskDeploy:
		return allows("deploy", "reimage")
	case fakeironic.DiskRebuild:
		return allows("rebuild")
	case fakeironic.DiskUndeploy:
		return deployment.destroys || node.destroys || allows("reimage")
	default:
		return deployment.destroys || node.shown("disk_action") != "none" || allows("deploy", "reimage")
	}
}
