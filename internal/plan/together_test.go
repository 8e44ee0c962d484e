package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

func TestWhatAPlanAsAWholeRefuses(t *testing.T) {
	type change func(*Participant)
	goes := func(p *Participant) { p.GoesDown, p.HasTurn = true, true }
	staysDown := func(p *Participant) { p.StaysDown = true }
	leaves := func(p *Participant) { p.Leaves = true }
	checked := func(p *Participant) { p.Rollout.Ready.TCP = p.Host + ":22" }
	vip := func(p *Participant) { p.Rollout.Ready.URL = "https://vip/health?token=hunter2" }
	member := func(p *Participant) { p.Rollout.HasRollout, p.Rollout.Group = true, "g" }
	all := func(p *Participant) { p.Rollout.HasRollout, p.Rollout.Budget = true, rollout.All }
	skips := func(p *Participant) { p.Outside, p.SkipHooks = true, true }
	command := func(prefix string) change {
		return func(p *Participant) { p.Rollout.Ready.Command = []string{"check", prefix + p.Host} }
	}
	const unchecked = "!Several running hosts would go down unchecked"
	for name, row := range map[string]struct {
		a, b []change
		says string
	}{
		"one host with no check":         {[]change{goes}, nil, ""},
		"two with no check":              {[]change{goes}, []change{goes}, unchecked},
		"one of two has none":            {[]change{goes, checked}, []change{goes}, unchecked},
		"both have one":                  {[]change{goes, checked}, []change{goes, checked}, ""},
		"they may go together":           {[]change{goes, all}, []change{goes, all}, ""},
		"actions that skip their hooks":  {[]change{goes, skips, staysDown}, []change{goes, skips, staysDown}, ""},
		"members with no check":          {[]change{goes, member}, []change{member}, "One of group g has no ready check"},
		"one check for both":             {[]change{goes, vip}, []change{goes, vip}, "!Checks of this plan's hosts are not the hosts' own"},
		"one check, and one member goes": {[]change{goes, member, vip}, []change{member, vip}, "!Checks of group g are not the hosts' own"},
		"one check, and none goes":       {[]change{member, vip}, []change{member, vip}, ""},
		"budgets that differ":            {[]change{member}, []change{member, all}, "!Members of group g disagree on max_unavailable"},
		"two are powered off":            {[]change{goes, checked, staysDown}, []change{goes, checked, staysDown}, "!Too many of this plan's hosts would be down"},
		"one is off, and one rebuilt":    {[]change{goes, checked, staysDown}, []change{goes, checked}, "!Too many of this plan's hosts would be down"},
		"two nodes are replaced":         {[]change{goes, member, checked, leaves}, []change{goes, member, checked, leaves}, "!Too many of group g would be down"},
		"one node is, and one rebuilt":   {[]change{goes, checked, leaves}, []change{goes, checked}, ""},
		"commands that name their hosts": {[]change{goes, member, command("")}, []change{member, command("")}, ""},
		"commands that differ otherwise": {[]change{goes, member, command("ip-of-")}, []change{member, command("ip-of-")}, "!Members of group g cannot be checked"},
		"the same, and both go":          {[]change{goes, member, command("ip-of-")}, []change{goes, member, command("ip-of-")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			hosts := []Participant{{Key: "a", Host: "a"}, {Key: "b", Host: "b"}}
			for i, changes := range [][]change{row.a, row.b} {
				for _, change := range changes {
					change(&hosts[i])
				}
			}
			// Terraform plans them in any order, and one of them perhaps twice.
			for _, order := range [][]int{{0, 1}, {1, 0}, {0, 0, 1, 1}} {
				var together Together
				var notices Notices
				for _, i := range order {
					notices = append(notices, together.Add(hosts[i])...)
				}
				if says(t, notices, row.says); strings.Contains(fmt.Sprint(notices), "hunter2") {
					t.Errorf("a token is shown: %v", notices)
				}
			}
		})
	}
}
