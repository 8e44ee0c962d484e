package planner

import (
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

func TestDestroyTakesATurnUnlessItsPlanEndsTheGroup(t *testing.T) {
	for name, c := range map[string]struct {
		// members are in group g. The plan destroys host a and those of destroys, and a plan that was never applied those of earlier.
		members, destroys, earlier      string
		creates, losesRecord, ownsSpare bool
		want                            plan.Way
	}{
		"no group":                           {want: plan.WithoutTurn},
		"others stay":                        {members: "a b c", want: plan.InTurn},
		"one stays":                          {members: "a b c", destroys: "b", want: plan.InTurn},
		"all go":                             {members: "a b c", destroys: "b c", want: plan.WithoutTurn},
		"all go, and other hosts stay":       {members: "a b", destroys: "b", want: plan.WithoutTurn},
		"an empty member is someone else's":  {members: "a spare", want: plan.InTurn},
		"an empty member is the plan's own":  {members: "a spare", ownsSpare: true, want: plan.WithoutTurn},
		"all go, and a new member comes":     {members: "a b", destroys: "b", creates: true, want: plan.InTurn},
		"all go, but the record is lost":     {members: "a b", destroys: "b", losesRecord: true, want: plan.InTurn},
		"the last one needs no record":       {members: "a", losesRecord: true, want: plan.WithoutTurn},
		"only an earlier plan destroyed all": {members: "a b c", earlier: "a b c", want: plan.InTurn},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			group := rollout.Settings{HasRollout: true, Group: "g"}
			for host := range strings.FieldsSeq(c.members) {
				w.ironic.Set(host, "/extra/"+marker.RolloutKey, marker.Rollout{Version: 1, Membership: group.Membership()})
			}
			destroy := func(p *Planner, hosts string) (have plan.Deployed, memo DeploymentMemo) {
				for host := range strings.FieldsSeq(hosts) {
					have = w.refreshed(p, w.deployed(host))
					_, memo = p.DestroyDeployment(have)
				}
				return have, memo
			}
			destroy(w.run(), c.earlier)
			p := w.run()
			have, memo := destroy(p, c.destroys+" a")
			if c.ownsSpare {
				p.DestroyNode(plan.Enrolled{
					UUID: w.ironic.Node("spare").Text("uuid"), NodeNotes: plan.NodeNotes{Progress: plan.Progress{State: ironic.Available, Membership: group.Membership()}},
				})
			}
			if c.creates {
				want := w.wanted("spare")
				want.Rollout = group
				p.CreateDeployment(t.Context(), want, DeploymentMemo{})
			}
			if c.losesRecord {
				w.dataDir = t.TempDir()
			}

			if _, removal, refused, err := w.run().Removal(t.Context(), have, memo); removal.Way != c.want || len(refused) > 0 || err != nil {
				t.Errorf("got %+v, want %v: %v, %v", removal, c.want, refused, err)
			}
		})
	}
}

func TestPeersAreTheHostsThatTheSamePlanTakesDown(t *testing.T) {
	w := newWorld(t)
	// rebuild plans a new image for some hosts, and no change for the others.
	rebuild := func(p *Planner, hosts string, refresh bool) {
		for _, host := range []string{"a", "b", "c"} {
			have, want := w.deployed(host), w.wanted(host)
			if want.Rollout.Ready.TCP = host + ".invalid:22"; strings.Contains(hosts, host) {
				want.InstanceInfo = w.image("two")
			}
			if refresh {
				have = w.refreshed(p, have)
			}
			w.update(p, have, want)
		}
	}
	for _, c := range []struct {
		rebuilds string
		refresh  bool
		want     string
	}{
		{"a b c", true, "a b c"},
		{"a b", true, "a b"},
		{"a c", false, "a b"}, // Planning without a refresh may be that of an apply, so it leaves the record alone.
		{"b c", true, ""},
	} {
		rebuild(w.run(), c.rebuilds, c.refresh)
		var got []string
		for _, peer := range w.run().Party(w.uuids["a"], rollout.Settings{}).Peers {
			got = append(got, strings.TrimSuffix(peer.TCP, ".invalid:22"))
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("after a plan that rebuilds %s, the peers of a are %q, want %q", c.rebuilds, got, c.want)
		}
	}
}

func TestNodeLearnsWhetherItsDeploymentIsInThePlan(t *testing.T) {
	w := newWorld(t)
	w.ironic.Set("a", "/extra/"+marker.RolloutKey, marker.Rollout{Version: 1, Membership: rollout.Settings{HasRollout: true, Group: "g"}.Membership()})
	if !w.run().HasDeploymentTurn(w.uuids["a"]) {
		t.Error("without a record, the node's work should wait for its deployment")
	}
	for _, withDeployment := range []bool{true, false, true} {
		p := w.run()
		node := w.refreshedNode(p, w.enrolled("a"))
		want := node.NodeSettings
		want.PowerTarget = ironic.VerbReboot
		p.UpdateNode(t.Context(), node, want)
		if withDeployment {
			if got := w.update(p, w.refreshed(p, w.deployed("a")), w.wanted("a")); got.Downtime != marker.ToReboot || !got.Adjusts {
				t.Errorf("the deployment's plan is %+v", got)
			}
		}
		if got := w.run().HasDeploymentTurn(w.uuids["a"]); got != withDeployment {
			t.Errorf("got %v, want %v", got, withDeployment)
		}
	}
}

func TestCreateThatComesFirstLearnsOfItsReplacementFromTheRecord(t *testing.T) {
	for name, c := range map[string]struct {
		since func(w *world, apply *Planner)
		want  marker.HandOn
	}{
		"nothing happens":             {func(*world, *Planner) {}, marker.ReimageAlways},
		"the host is deployed anew":   {func(w *world, _ *Planner) { w.ironic.Provision("a", "rebuild") }, ""},
		"a later plan keeps the host": {func(w *world, _ *Planner) { w.steps(w.run())["keep"]() }, ""},
		"the run is itself a plan":    {func(w *world, p *Planner) { w.refreshed(p, w.deployed("b")) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p, apply := w.run(), w.run()
			w.refreshed(p, w.deployed("a"))
			p.CreateDeployment(t.Context(), w.wanted("a"), DeploymentMemo{})
			c.since(w, apply)

			apply.CreateDeployment(t.Context(), w.wanted("a"), DeploymentMemo{})
			if got := apply.Ahead(w.uuids["a"]); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
