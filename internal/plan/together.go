package plan

import (
	"cmp"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Together collects the hosts of one plan, and refuses what is wrong only for several of them at once, such as too many
// going down. Terraform plans hosts in any order, so every rule is tried again as each host is added.
type Together struct {
	// hosts is in the order of planning, and index maps a Participant's Key to its position there.
	hosts []Participant
	index map[string]int
	said  map[string]bool
}

// Add notes a host, and returns the errors and warnings about the whole plan that no earlier call has returned.
func (t *Together) Add(host Participant) Notices {
	if t.index == nil {
		t.index, t.said = map[string]int{}, map[string]bool{}
	}
	switch at, seen := t.index[host.Key]; {
	case !host.HasTurn && !host.Rollout.HasRollout:
		return nil
	case !seen || host.Key == "":
		t.index[host.Key], t.hosts = len(t.hosts), append(t.hosts, host)
	case host.GoesDown || !t.hosts[at].GoesDown:
		t.hosts[at] = host
	}

	var down, group []Participant
	for _, other := range t.hosts {
		if other.GoesDown {
			down = append(down, other)
		}
		if other.Rollout.Group == host.Rollout.Group && !other.Unknown && (other.GoesDown || host.Rollout.Group != "") {
			group = append(group, other)
		}
	}
	return slices.DeleteFunc(slices.Concat(needChecks(down), checkGroup(group)), func(notice Notice) bool {
		said := t.said[notice.Summary]
		t.said[notice.Summary] = true
		return said
	})
}

func names(hosts []Participant) string {
	list := make([]string, len(hosts))
	for i, host := range hosts {
		list[i] = host.Host
	}
	slices.Sort(list)
	return listed(list, "and")
}

func those(hosts []Participant, keep func(Participant) bool) []Participant {
	return slices.DeleteFunc(slices.Clone(hosts), func(host Participant) bool { return !keep(host) })
}

const allowAll = `rollout = { max_unavailable = "100%" }`

// needChecks refuses to take several hosts down without a way to see that one is back before the next goes.
func needChecks(down []Participant) (notices Notices) {
	blind := those(down, func(host Participant) bool { return host.lacksCheck() && !host.Rollout.HasRollout })
	if len(down) < 2 || len(blind) == 0 {
		return nil
	}
	notices.Fail("", "Several running hosts would go down unchecked",
		"This plan takes down %s, and perhaps more. It cannot tell when %s would be back, so it cannot wait for that. Add one of these to each ironic_deployment:\n\n"+
			"  ready = { tcp = \"HOST:22\" } # or url, or command: the hosts then go one at a time\n  %s # they may all go down together%s",
		names(down), names(blind), allowAll, outsideAdvice(blind))
	return notices
}

func outsideAdvice(hosts []Participant) string {
	if !slices.ContainsFunc(hosts, func(host Participant) bool { return host.Outside }) {
		return ""
	}
	return "\n\nFor a node or an action, apply that first, or set skip_hooks = true on it."
}

// checkGroup applies the rules for one group: the members of a named group, or the hosts that go down and have no named
// group.
func checkGroup(group []Participant) (notices Notices) {
	if len(group) == 0 {
		return nil
	}
	first, title := group[0], "this plan's hosts"
	if first.Rollout.Group != "" {
		title = "group " + first.Rollout.Group
		configured := those(group, func(host Participant) bool { return !host.Outside })
		if at := slices.IndexFunc(configured, func(host Participant) bool {
			return host.Rollout.Budget.String() != configured[0].Rollout.Budget.String()
		}); at > 0 {
			notices.Fail("rollout", "Members of "+title+" disagree on max_unavailable",
				"It is %s for %s, and %s for %s. Give all members the same.", configured[0].Rollout.Budget, configured[0].Host, configured[at].Rollout.Budget, configured[at].Host)
		}
	}
	down := those(group, func(host Participant) bool { return host.GoesDown })
	limited := those(group, func(host Participant) bool { return !host.Rollout.Budget.IsAll() })
	if len(down) == 0 || len(limited) == 0 {
		return notices
	}
	budget := limited[0].Rollout.Budget
	return slices.Concat(notices, needOwnChecks(title, group), needRoom(title, down, budget), needSharedChecks(title, group, down[0], budget), warnUnchecked(title, group, down))
}

// needOwnChecks refuses a check that several hosts have in common, such as one of the cluster's virtual address.
func needOwnChecks(title string, group []Participant) (notices Notices) {
	owners := map[string]Participant{}
	for _, host := range group {
		address := host.Rollout.Ready.URL + host.Rollout.Ready.TCP
		if other, shared := owners[address]; shared && address != "" {
			notices.Fail("ready", "Checks of "+title+" are not the hosts' own",
				"%s have the same ready, %s. It would pass while one of them is down, and so all would go down in a row. "+
					"Give each host a check of its own address, as in:\n\n  ready = { tcp = \"${each.value.ip}:6443\" }",
				names([]Participant{other, host}), cmp.Or(host.Rollout.Ready.TCP, web.Redact(host.Rollout.Ready.URL)))
			break
		}
		owners[address] = host
	}
	return notices
}

// needRoom refuses a plan in which the hosts that do not come back would use up the budget. Those are the hosts that
// stay down, and those that Terraform undeploys before it deploys any. A percentage of a named group is left to apply,
// which knows the group's size.
func needRoom(title string, down []Participant, budget rollout.Budget) (notices Notices) {
	named := down[0].Rollout.Group != ""
	lasting := those(down, func(host Participant) bool { return host.Leaves || (host.StaysDown && (named || !host.SkipHooks)) })
	needed := len(lasting)
	if needed < len(down) && slices.ContainsFunc(lasting, func(host Participant) bool { return host.StaysDown }) {
		needed++ // The hosts that come back need a place too, and may be the last to ask for one.
	}
	if needed > budget.Of(len(down)) && (!named || !budget.IsShare()) {
		notices.Fail("", "Too many of "+title+" would be down",
			"This plan takes down %s, and perhaps more, and only %s may be down at once. %s would not be back before the next goes: a host that is powered off or rescued stays down, "+
				"and Terraform undeploys one whose node is replaced before it deploys anything.\n\nApply that for one host at a time, apart from any other change. "+
				"Or, if that many may be down together, set in the rollout of each deployment:\n\n  max_unavailable = %d%s",
			names(down), budget, names(lasting), needed, outsideAdvice(lasting))
	}
	return notices
}

// needSharedChecks refuses a plan whose hosts would wait for a member that this run cannot check.
func needSharedChecks(title string, group []Participant, waiting Participant, budget rollout.Budget) (notices Notices) {
	hidden := those(group, func(host Participant) bool {
		return !host.HasTurn && !waiting.Rollout.Ready.Shares(waiting.Host, host.Rollout.Ready, host.Host)
	})
	if !waiting.SkipHooks && !budget.IsShare() && len(hidden) >= budget.Of(0) {
		notices.Fail("ready", "Members of "+title+" cannot be checked",
			"This plan takes down %s and not %s, which would count as down. %s.", waiting.Host, names(hidden), rollout.ShareChecks)
	}
	return notices
}

func warnUnchecked(title string, group, down []Participant) (notices Notices) {
	blind := those(down, func(host Participant) bool { return host.lacksCheck() && host.Rollout.HasRollout })
	if len(blind) > 0 && len(group) > 1 {
		notices.Warn("One of "+title+" has no ready check",
			"The next host goes down as soon as Ironic calls %s active, which is before its system has booted. Set ready on its deployment.", blind[0].Host)
	}
	return notices
}
