package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// checkSuccess compares Ironic and the machines with the configuration, and reports whether the next plans are empty.
func (s *simulation) checkSuccess() (settled bool) {
	s.room.look()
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
		if !host.deployed && !host.foreign && host.lastDiskEvent != "" && host.lastDiskEvent != fakeironic.DiskClean {
			s.failf("after a success, %s has not been erased", host.key)
		}
	}
	if listed, _ := s.byHand(http.MethodGet, "/nodes", "")["nodes"].([]any); len(listed) > wantNodes {
		s.failf("there are orphans: %v", listed)
	}

	settled = true
	for _, run := range s.planAll(fairWeather, planFlags{}) {
		if run.err != nil {
			s.failf("after a success, %v", run.err)
		}
		for _, change := range run.plan.changes {
			// A node that has just lost its deployment may have flags left to meet. A lost allocation waits for its host's adoption.
			deferred := change.at.resource == nodeType && run.plan.of(change.at.sibling(deploymentType)).set == nil ||
				change.at.resource == allocationType && s.onLostHost == "adopt"
			if change.destroys || (change.writes && !deferred) {
				s.failf("after a success, the plan for %v is not empty", change.at)
			}
		}
		settled = settled && run.plan.isEmpty()
	}
	return settled
}

func (s *simulation) checkHost(host *simulatedHost, node ironic.Document) {
	expect := func(what string, got, want any) {
		if ironic.Text(got) != ironic.Text(want) {
			s.failf("after a success, the %s of %s is %v, not %v", what, host.key, got, want)
		}
	}
	expect("password", node.Object("driver_info")["redfish_password"], host.bmcPassword())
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
		if host.power == powerOff || (host.check != "" && host.power != "power on") {
			expect("readiness", host.isUp(), host.power != powerOff)
		}
		expect("debt of a replacement", host.owesWrite, false)
		expect("debt of a reboot", host.owesReboot, false)
		expect("debt of an after hook", host.hasAfter && host.owesAfter, false)
		if host.budget > 0 {
			expect("group", node.Object("extra").Object("terraform_provider_ironic_rollout")["group"], "all")
		}
		if host.serviced && !host.firmwareIsUnknown {
			expect("firmware", s.byHand(http.MethodGet, "/nodes/"+host.key+"/firmware", "").Objects("firmware")[0]["current_version"], fmt.Sprint("bios-", host.firmware))
		}
		expect("state", node["provision_state"], "active")
		expect("system", fmt.Sprint(host.runs), fmt.Sprint(host.wantedSystem()))
		expect("image's URL", node.Object("instance_info")["image_source"], host.imageURL())
	}
}
