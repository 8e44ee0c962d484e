package plan

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

func TestOnlyAPlanThatNamesAMachineTwiceIsRefused(t *testing.T) {
	at := func(bmc string) NodeSettings {
		return NodeSettings{Machine: hardware.Machine{BMC: hardware.BMCLocation{Host: bmc}}}
	}
	type node struct {
		have Enrolled
		want NodeSettings
	}
	stored := func(uuid, before, after string) node {
		return node{Enrolled{UUID: uuid, NodeSettings: at(before)}, at(after)}
	}
	created, simulated := node{want: at("x")}, node{want: at("x")}
	simulated.want.Simulated = true
	for name, row := range map[string]struct {
		a, b    node
		refused bool
	}{
		"both new":               {created, created, true},
		"one new":                {stored("a", "x", "x"), created, true},
		"both moved":             {stored("a", "y", "x"), stored("b", "z", "x"), true},
		"both as they were":      {stored("a", "x", "x"), stored("b", "x", "x"), false},
		"one node planned again": {stored("a", "y", "x"), stored("a", "y", "x"), false},
		"two machines":           {created, node{want: at("y")}, false},
		"unknown addresses":      {node{}, node{}, false},
		"fake hardware":          {created, simulated, false},
	} {
		for _, order := range [][2]node{{row.a, row.b}, {row.b, row.a}} {
			var machines Machines
			machines.Add(order[0].have, order[0].want)
			if notices := machines.Add(order[1].have, order[1].want); notices.HasError() != row.refused {
				t.Errorf("%s: got %v", name, notices)
			}
		}
	}
}
