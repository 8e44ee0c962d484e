package planner

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

func TestRelationOfNodeUUID(t *testing.T) {
	w := newWorld(t)
	renameA := func(p *Planner) {
		p.UpdateNode(t.Context(), w.refreshedNode(p, w.enrolled("a")), w.enrolled("new").NodeSettings)
	}
	createNode := func(p *Planner) { p.CreateNode(t.Context(), w.enrolled("new").NodeSettings, nil, NodeMemo{}) }
	for name, c := range map[string]struct {
		id string
		// stateName is the node's name in state, if it has been renamed in Ironic since.
		stateName   string
		planned     func(*Planner)
		duringApply bool
		want        plan.Relation
		fails       bool
	}{
		"unknown":                           {want: plan.UnknownNode},
		"its UUID":                          {id: w.uuids["a"], want: plan.SameNode},
		"its name":                          {id: "a", want: plan.SameNode},
		"a name that state has not seen":    {id: "a", stateName: "old", want: plan.SameNode},
		"the name that the plan gives it":   {id: "new", planned: renameA, want: plan.SameNode},
		"another UUID":                      {id: w.uuids["spare"], want: plan.OtherNode},
		"another name":                      {id: "spare", want: plan.OtherNode},
		"a name that no node has yet":       {id: "new", want: plan.UnknownNode},
		"a name that no node has, at apply": {id: "new", duringApply: true, want: plan.OtherNode, fails: true},
		"a new node":                        {id: "new", planned: createNode, want: plan.UnknownNode},
		"a new node, at apply":              {id: "new", planned: createNode, duringApply: true, want: plan.OtherNode},
	} {
		p, have := w.run(), w.deployed("a")
		if c.stateName != "" {
			have.NodeName = c.stateName
		}
		if c.planned != nil {
			c.planned(p)
		}
		if got, _, err := p.relation(t.Context(), have, c.id, !c.duringApply); got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: got %v, want %v: %v", name, got, c.want, err)
		}
	}
}
