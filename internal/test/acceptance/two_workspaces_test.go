package acceptance_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// groupHalves matches the blocks of each half of a group of four.
var groupHalves = [2]*regexp.Regexp{
	regexp.MustCompile(`(?s)resource "\w+" "m[01]" \{.*?\n\}\n`),
	regexp.MustCompile(`(?s)resource "\w+" "m[23]" \{.*?\n\}\n`),
}

// split gives each half of a group of four to a workspace of its own.
func (g *group) split() (halves [2]*testbed.Workspace) {
	for i, others := range []string{"23", "01"} {
		halves[i] = workspace(g.t, g.w.Read("main.tf"))
		halves[i].Write("terraform.tfstate", g.w.Read("terraform.tfstate"))
		forget := []string{"state", "rm"}
		for _, n := range others {
			forget = append(forget, "ironic_node.m"+string(n), "ironic_deployment.m"+string(n))
		}
		halves[i].Run(forget...)
	}
	return halves
}

func TestTurnsOfTwoWorkspacesShareTheSmallerBudget(t *testing.T) {
	t.Parallel()
	for name, budgets := range map[string][2]int{"equal budgets": {1, 1}, "different budgets": {1, 3}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGroup(t, testbed.New(t), 4)
			halves, log, release := g.split(), filepath.Join(g.w.Dir, "hooks"), filepath.Join(g.w.Dir, "release")
			g.w.Write("hooks", "")
			// The first drain lasts until both runs want a place, and then for longer than it takes to check the members.
			before := fmt.Sprintf(`before = ["sh", "-c", "echo $IRONIC_NODE_NAME before $IRONIC_TURN_REASON >>$0; `+
				`until test -e $1 || test ! -e $0; do sleep 1; done; sleep 3", %q, %q]`, log, release)
			after := fmt.Sprintf(`after = ["sh", "-c", "echo $IRONIC_NODE_NAME after $IRONIC_TURN_REASON >>$0", %q]`, log)
			configure := func(image string) {
				for i, w := range halves {
					g.configure(image, g.ready("5m"), g.rollout(budgets[i], before, after))
					w.Write("main.tf", groupHalves[1-i].ReplaceAllString(g.w.Read("main.tf"), ""))
				}
			}
			configure("one")
			for _, w := range halves {
				apply(w)
			}

			configure("two")
			preflights := func() int { return len(g.ironic.RequestsTo(http.MethodGet, "/validate")) }
			earlier := preflights()
			first, second := startApply(t, halves[0]), startApply(t, halves[1])
			first.waitsUntil("all hosts have had their preflight, and one is drained", func() bool {
				return preflights() >= earlier+len(g.names) && strings.Contains(g.w.Read("hooks"), "before")
			})
			g.w.Write("release", "")
			first.succeeds()
			second.succeeds()

			// A hook of another host between a host's two would split its turn.
			g.ranHooks(turnFor("rebuild"), turnFor("rebuild"), turnFor("rebuild"), turnFor("rebuild"))
			g.received(rebuiltOnce, rebuiltOnce, rebuiltOnce, rebuiltOnce)
			g.hadAtMostDown(1)
			for _, w := range halves {
				plansNothing(t, w)
			}
		})
	}
}
