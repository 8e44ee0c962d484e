package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// judgeEvents checks that an edit called for all that happened to the machines. A
// warning is no excuse; but the plan must have had one, and a disk_action to match.
func (s *simulation) judgeEvents(plan terraformPlan) {
	for _, event := range s.room.takeEvents() {
		host := s.hosts[event.machine.number]
		s.logf("  %s: %s", host.key, event.kind)
		endsAnUndeploy := host.lastEvent == fakeironic.DiskUndeploy && event.kind == fakeironic.DiskClean
		switch {
		case !host.charge(event):
			s.failf("no edit called for this %s of %s", event.kind, host.key)
		case s.exceedsBudget(host, event):
			s.failf("with this %s of %s, more than %d members are down", event.kind, host.key, host.budget)
		case event.kind == servicing && !slices.ContainsFunc(plan.warnings(), regexp.MustCompile(`^Host `+host.key+` (will|may) be rebooted$`).MatchString):
			s.failf("the plan had no warning of the servicing of %s", host.key)
		case event.kind == reboot || event.kind == servicing || endsAnUndeploy:
		case !plan.warnsOf(host) && plan.flags.replace.key != host.key: // Terraform drops the warnings of a -replace.
			s.failf("the plan had no warning of the %s of %s", event.kind, host.key)
		case !plan.chains[host.key].shows(event.kind):
			s.failf("no disk_action showed the %s of %s", event.kind, host.key)
		}
		host.undergo(event)
	}
}

// exceedsBudget is for an event that takes down a member which was serving, and is meant to come back.
func (s *simulation) exceedsBudget(host *simulatedHost, event machineEvent) bool {
	counts := func(m *machine) bool { return s.hosts[m.number].joined && s.hosts[m.number].deployed }
	if !counts(host.machine) || slices.Contains(event.down, host.machine) || s.onLostHost == "redeploy" {
		return false
	}
	return len(slices.DeleteFunc(event.down, func(m *machine) bool { return !counts(m) })) >= host.budget
}

var wipeWarning = regexp.MustCompile(`^Host (.*) (will|may) be (cleaned|imaged|rebuilt|reimaged|undeployed)$`)

func (p terraformPlan) warnsOf(host *simulatedHost) bool {
	unnamed := host.allocated || slices.Contains(p.chains[host.key].of(deploymentType).deferred, "node_uuid")
	return slices.ContainsFunc(p.warnings(), func(warning string) bool {
		found := wipeWarning.FindStringSubmatch(warning)
		return found != nil && (strings.Contains(found[1], strings.TrimRight(host.key, "x")) || unnamed)
	})
}

// shows is what a policy on the plan's JSON would see.
func (c *chain) shows(kind string) bool {
	node, deployment := c.of(nodeType), c.of(deploymentType)
	allows := func(actions ...string) bool {
		return slices.Contains(append(actions, "unknown"), deployment.diskAction())
	}
	switch kind {
	case fakeironic.DiskDeploy:
		return allows("deploy", "reimage")
	case fakeironic.DiskRebuild:
		return allows("rebuild")
	case fakeironic.DiskUndeploy:
		return deployment.destroys || node.destroys || allows("reimage")
	default:
		return deployment.destroys || node.diskAction() != "none" || allows("deploy", "reimage")
	}
}

// checkSuccess compares Ironic and the machines with the configuration, and returns the next plan.
func (s *simulation) checkSuccess() terraformPlan {
	wantNodes := 0
	for _, host := range s.hosts {
		fields, exists := s.room.fake.Node(host.key)
		if exists != host.enrolled {
			s.failf("%s exists: %t, but is configured: %t", host.key, exists, host.enrolled)
		}
		if exists {
			wantNodes++
			s.checkHost(host, fields)
		}
		if !host.deployed && !host.foreign && host.lastEvent != "" && host.lastEvent != fakeironic.DiskClean {
			s.failf("after a success, %s has not been erased", host.key)
		}
	}
	if listed, _ := s.byHand(http.MethodGet, "/nodes", "")["nodes"].([]any); len(listed) > wantNodes {
		s.failf("there are orphans: %v", listed)
	}

	plan, err := s.plan(weather{}, planFlags{}, s.configuration())
	for _, change := range plan.changes() {
		// A node that has just lost its deployment may have flags left to meet. A lost allocation waits for its host's adoption.
		deferred := change.at.resource == nodeType && plan.chains[change.at.key].of(deploymentType).set == nil ||
			change.at.resource == allocationType && s.onLostHost == "adopt"
		if err != nil || change.destroys || (change.writes && !deferred) {
			s.failf("the plan for %v is not empty after a success: %v", change.at, err)
		}
	}
	return plan
}

func (s *simulation) checkHost(host *simulatedHost, node ironic.Document) {
	expect := func(what string, got, want any) {
		if ironic.Text(got) != ironic.Text(want) {
			s.failf("after a success, the %s of %s is %v, not %v", what, host.key, got, want)
		}
	}
	expect("password", node.Object("driver_info")["redfish_password"], fmt.Sprint("password-", host.password))
	extra := maps.Clone(node.Object("extra"))
	maps.DeleteFunc(extra, func(key string, _ any) bool { return strings.HasPrefix(key, "terraform_provider_ironic") })
	expect("extra", extra, host.node()["extra"])
	expect("UEFI capability", strings.Contains(node.Object("properties").Text("capabilities"), "boot_mode:uefi"), true)
	expect("occupancy", ironic.State(node.Text("provision_state")).Deployed(), host.deployed || host.foreign)
	if node.Text("fault") == "" {
		expect("maintenance", node["maintenance"], false)
	}

	var ours []string
	ports, _ := s.byHand(http.MethodGet, "/ports?detail=true&node="+host.key, "")["ports"].([]any)
	for _, listed := range ports {
		if port, _ := listed.(map[string]any); strings.HasPrefix(ironic.Text(port["address"]), host.address()[:14]) {
			ours = append(ours, fmt.Sprint(port["address"], " ", port["pxe_enabled"]))
		}
	}
	expect("list of ports", ours, []string{fmt.Sprint(host.address(), " ", host.pxe%2 == 0)})

	if host.deployed {
		if host.budget > 0 {
			expect("readiness", host.isUp(), true)
			expect("group", node.Object("extra").Object("terraform_provider_ironic_rollout")["group"], "all")
		}
		if host.serviced && !host.trusted {
			expect("firmware", s.byHand(http.MethodGet, "/nodes/"+host.key+"/firmware", "").Objects("firmware")[0]["current_version"], fmt.Sprint("bios-", host.firmware))
		}
		expect("state", node["provision_state"], "active")
		expect("system", fmt.Sprint(host.runs), fmt.Sprint(host.wantedSystem()))
		expect("image's URL", node.Object("instance_info")["image_source"], host.imageURL())
	}
}
