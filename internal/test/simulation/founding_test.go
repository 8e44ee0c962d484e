package simulation

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// judgeFounding allows one founder at a time, and none in a group that has run and is meant to stay.
func (s *simulation) judgeFounding(host *simulatedHost, event machineEvent) {
	if len(event.founders) == 0 {
		return
	}
	s.foundings++
	switch staying := s.hosts.deployed().that(func(h *simulatedHost) bool { return h.joined }); {
	case s.onLostHost == "redeploy": // The hosts are planned anew, as after a destroy.
	case len(event.founders) > 1:
		s.object("founding: %s was told to found the group, although another host has been", host.key)
	case len(staying) > 0:
		s.object("founding: %s was told to found the group, which has run on %v", host.key, staying.keys())
	}
}

// cluster is a group whose members serve only once a founder has started.
type cluster struct {
	*simulation
	founded bool
}

// withCluster runs a test on a cluster that has not been applied yet. It has a workspace for each number of members.
func withCluster(t *testing.T, name string, seed uint64, members []int, test func(*cluster)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			c := &cluster{simulation: newSimulation(t, seed)}
			c.options.StepTime = 3 * time.Second
			for _, count := range members {
				space := c.addWorkspace()
				space.parallelism, space.forEach, space.createBeforeDestroy = 10, true, false
				for range count {
					c.addMember(space)
				}
			}
			c.room.install(c.options)
			test(c)
		})
	})
}

func (c *cluster) addMember(space *workspace) *simulatedHost {
	host := c.addHost(space, nodeSettings{enrolled: true, available: true}, deploymentSettings{deployed: true, check: "tcp", budget: 1})
	host.clusterRuns = func() bool {
		c.founded = c.founded || len(c.room.machinesThat(func(m *machine) bool { return m.founds && m.hasStarted() })) > 0
		return c.founded
	}
	return host
}

func (c *cluster) founder() *simulatedHost {
	found := c.hosts.that(func(h *simulatedHost) bool { return h.founds })
	if len(found) != 1 {
		c.failf("the founders are %v", found.keys())
	}
	return found[0]
}

// succeeds applies until that works, and checks how many systems have been told to found so far.
func (c *cluster) succeeds(foundings int) {
	c.applyUntilDone()
	c.finish()
	c.hadFoundings(foundings)
}

func (c *cluster) hadFoundings(want int) {
	if c.foundings != want {
		c.failf("%d systems were told to found the group, not %d", c.foundings, want)
	}
}

func (c *cluster) fails() {
	if c.troubled = true; c.try(planFlags{}) == nil {
		c.failf("the apply succeeded")
	}
}

// failsOnBadImage deploys every member with a system that never serves.
func (c *cluster) failsOnBadImage() {
	c.room.mirror.spoil(neverServes)
	for _, h := range c.hosts {
		h.image, h.imageFlaw = flawedImage, neverServes
	}
	c.fails()
}

func (c *cluster) mendImage() {
	for _, h := range c.hosts {
		h.image, h.imageFlaw = 1, ""
		h.allowReimage()
	}
}

func TestOneFounderWhereverTheFirstApplyIsKilled(t *testing.T) {
	for request := 1; request <= 46; request += 3 {
		members := [][]int{{3}, {1, 2}}[request%2]
		withCluster(t, fmt.Sprint("request=", request), uint64(request), members, func(c *cluster) { //nolint:gosec // It is positive.
			for _, h := range c.hosts {
				h.deployed = false
			}
			c.applyUntilDone()
			for _, h := range c.hosts {
				h.deployed = true
			}
			_ = c.apply(func() weather { return weather{cutAt: request / len(members), killed: true} }, planFlags{})
			c.succeeds(1)
		})
	}
}

func TestAGroupThatHasNeverRunCanStillBeFounded(t *testing.T) {
	for name, test := range map[string]func(*cluster){
		"the founder's deploy fails": func(c *cluster) {
			c.room.fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepDeploy, Message: "injected", Times: 3})
			c.fails()
			first := c.founder()
			c.mendImage()
			if c.succeeds(2); c.founder() != first {
				c.failf("the founder has changed")
			}
		},
		"no member becomes ready, and all get another image": func(c *cluster) {
			c.failsOnBadImage()
			c.mendImage()
			c.succeeds(2)
		},
		"the founder is removed, and the others get another image": func(c *cluster) {
			c.failsOnBadImage()
			c.mendImage()
			c.founder().remove()
			c.succeeds(2)
		},
		"a new host takes the place of a founder that never served": func(c *cluster) {
			for _, h := range c.hosts {
				h.bootTime = 24 * time.Hour
			}
			c.fails()
			for _, h := range c.hosts.that(func(h *simulatedHost) bool { return !h.founds }) {
				h.upAt = time.Now()
			}
			c.founder().remove()
			newcomer := c.addMember(c.workspaces[0])
			if c.succeeds(2); c.founder() != newcomer {
				c.failf("the new host is not the founder")
			}
		},
		"the whole group is destroyed and applied anew": func(c *cluster) {
			c.succeeds(1)
			for _, h := range c.hosts {
				h.undeploy()
			}
			c.succeeds(1)
			c.founded = false
			for _, h := range c.hosts {
				h.deployed, h.mayWrite = true, 1
			}
			c.succeeds(2)
		},
	} {
		withCluster(t, name, 0, []int{3}, test)
	}
}

func TestAGroupThatRanUnseenGetsNoSecondFounder(t *testing.T) {
	for name, founderDies := range map[string]bool{"the founder serves": false, "only the others serve": true} {
		withCluster(t, name, 0, []int{3}, func(c *cluster) {
			for _, h := range c.hosts {
				h.bootTime, h.budget = time.Hour, 3
			}
			c.fails()
			c.room.wait(time.Hour)
			founder := c.founder()
			founder.clusterRuns()
			for _, h := range c.hosts {
				if h.bootTime = bootTime; h.founds == founderDies {
					h.upAt = time.Time{}
				}
			}
			founder.image++
			founder.allowReimage()
			c.troubled = true
			_ = c.try(planFlags{target: founder.at(deploymentType)})
			if founder.runs != founder.wantedSystem() {
				c.failf("the founder was not written again")
			}
			c.hadFoundings(1)
		})
	}
}

func TestAGroupThatHasRunGetsNoFounder(t *testing.T) {
	addMember := func(c *cluster) { c.addMember(c.workspaces[0]) }
	for name, edit := range map[string]func(*cluster){
		"rebuild": func(c *cluster) { c.upgrade() },
		"reimage": func(c *cluster) {
			for _, h := range c.hosts {
				h.onChange = "reimage"
			}
			c.upgrade()
		},
		"taint": func(c *cluster) {
			for _, h := range c.hosts {
				h.taint()
			}
		},
		"replacement of the founder's node": func(c *cluster) { c.replace(c.founder(), nodeType) },
		"another host in the founder's place": func(c *cluster) {
			c.founder().remove()
			addMember(c)
		},
		"undeploy by hand": func(c *cluster) {
			for _, h := range c.hosts {
				c.provisionByHand(h, "deleted")
				h.mayWrite++
			}
		},
		"a new member while the others are down": func(c *cluster) {
			for _, h := range c.hosts {
				h.upAt = time.Time{}
			}
			addMember(c)
			if err := c.try(planFlags{}); err != nil {
				c.failf("%v", err)
			}
			for _, h := range c.hosts {
				h.upAt = time.Now()
			}
		},
		"a new member while the others are imported": func(c *cluster) {
			for _, h := range c.hosts {
				c.byHand(http.MethodPatch, "/nodes/"+h.key, `[{"op": "remove", "path": "/extra/terraform_provider_ironic_rollout"}]`)
				c.importResource(h, deploymentType)
			}
			c.workspaces[0].parallelism = 1
			addMember(c)
		},
		"a new member while the others are recovered": func(c *cluster) {
			time.Sleep(time.Minute)
			c.room.install(c.options)
			c.onLostHost, c.workspaces[0].parallelism = "adopt", 1
			addMember(c)
		},
	} {
		for _, members := range []int{1, 3} {
			withCluster(t, fmt.Sprint(name, "/members=", members), 0, []int{members}, func(c *cluster) {
				c.succeeds(1)
				edit(c)
				c.succeeds(1)
			})
		}
	}
}
