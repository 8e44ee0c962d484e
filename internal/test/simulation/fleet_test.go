package simulation

import (
	"fmt"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// bootTime is how long most machines take from Ironic's "active" until they serve.
const bootTime = 20 * time.Second

// pickFleet chooses the hosts and their workspaces. Default settings are the usual case.
func (s *simulation) pickFleet() {
	s.options = fakeironic.Options{
		StepTime: pick(s, 0, 300*time.Millisecond, 300*time.Millisecond, 3*time.Second, 20*time.Second), RichInspection: s.chance(0.5), PageLimit: 2 + s.random.IntN(8),
	}
	hosts := pick(s, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4)
	shared := deploymentSettings{
		deployed: true,
		onChange: pick(s, "", "", "", "", "", "", "rebuild", "reimage", "reimage", "replace"),
		check:    pick(s, "tcp", "tcp", "url", "url", "command", "command", ""),
		patient:  s.chance(0.05),
	}
	if s.chance(min(0.45, 0.3*float64(hosts)-0.2)) {
		shared.budget, shared.hasBefore, shared.hasAfter = 1+s.random.IntN(max(1, hosts/2)), s.chance(0.7), s.chance(0.6)
	}
	serviced := s.chance(0.2)

	space, secondFrom := s.addWorkspace(), hosts
	if shared.budget > 0 && hosts > 1 && s.chance(0.3) {
		secondFrom = 1 + s.random.IntN(hosts-1)
	}
	for i := range hosts {
		if i == secondFrom {
			space, shared.budget = s.addWorkspace(), pick(s, shared.budget, 1, 2)
		}
		s.addHost(space, nodeSettings{enrolled: true, inspect: s.chance(0.3), available: s.chance(0.7), serviced: serviced}, shared).vary(s)
	}
}

func (s *simulation) addWorkspace() *workspace {
	space := &workspace{
		name: fmt.Sprint("workspace ", len(s.workspaces)), dataDir: s.t.TempDir(), state: &terraformState{instances: map[address]instance{}},
		parallelism: pick(s, 10, 10, 10, 2, 1, 1), forEach: s.chance(0.8), cachesImages: s.chance(0.6), createBeforeDestroy: s.chance(0.08),
	}
	s.workspaces = append(s.workspaces, space)
	return space
}

func (s *simulation) addHost(space *workspace, node nodeSettings, deployment deploymentSettings) *simulatedHost {
	host := &simulatedHost{
		machine: &machine{number: len(s.hosts), bootTime: bootTime}, workspace: space, key: fmt.Sprint("host-", len(s.hosts)),
		nodeSettings: node, deploymentSettings: deployment,
	}
	host.mayWrite = 1
	if host.budget > 0 && host.check == "" {
		host.bootTime = 0 // Such a group has said that Ironic's "active" is enough.
	}
	s.hosts, s.room.machines, space.hosts = append(s.hosts, host), append(s.room.machines, host.machine), append(space.hosts, host)
	return host
}

// vary picks what may differ between the hosts of one fleet.
func (h *simulatedHost) vary(s *simulation) {
	h.allocated, h.byName, h.retries = s.chance(0.15), s.chance(0.2), s.random.IntN(2)
	h.bare = h.onChange == "" && h.budget == 0 && s.chance(0.2)
	if s.chance(0.1) { // The provider hashes BIOS settings slowly, on purpose.
		h.bios = 1
	}
	if s.chance(0.05) {
		h.adopted, h.foreign, h.runs, h.deployed, h.serviced = true, true, system{image: "from before"}, false, false
	}
}

// install starts an Ironic with an empty database.
func (s *simulation) install() {
	s.room.install(s.options)
	for _, host := range s.hosts {
		s.hide(host)
	}
}

// hide leaves some nodes out of lists, as some Ironics do.
func (s *simulation) hide(host *simulatedHost) {
	if s.chance(0.2) && !host.allocated {
		s.room.fake.HideFromLists(host.key)
	}
}
