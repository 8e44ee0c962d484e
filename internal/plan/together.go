package plan

import (
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Together is what a plan has decided so far about hosts that go down. It says what no one resource can see.
type Together struct {
	// unrolled names the running hosts that go down with no rollout.
	unrolled []string
	// budgets holds each group's max_unavailable, and whose it is.
	budgets map[string]budget
	said    map[string]bool
}

type budget struct{ amount, host string }

// Member refuses a member whose budget differs from its group's.
func (t *Together) Member(host string, want Settings) (notices Notices) {
	if want.Group == "" || want.isUnknown("rollout") {
		return nil
	}
	if t.budgets == nil {
		t.budgets = map[string]budget{}
	}
	switch first, seen := t.budgets[want.Group]; {
	case !seen:
		t.budgets[want.Group] = budget{want.Budget, host}
	case first.amount != want.Budget:
		notices.Fail("rollout", "Members of group "+want.Group+" disagree on max_unavailable",
			"It is %s for %s, and %s for %s. Give all members the same.", first.amount, first.host, want.Budget, host)
	}
	return notices
}

// GoesDown warns, once for the whole plan or group, of what makes taking a running host down unsafe.
func (t *Together) GoesDown(have Deployed, want Settings) (notices Notices) {
	switch {
	case !have.Runs() || have.UnreadyDigest != "":
	case !want.rolls():
		return t.goesDownUnrolled(have.Label())
	case want.Group == "":
	case !want.HasCheck && t.first("check "+want.Group):
		notices.Warn("Group "+want.Group+" has a member with no ready check",
			"The next host goes down as soon as Ironic calls %s active, which is before its system has booted. Set ready on its deployment.", have.Label())
	case have.Membership == "" && t.first("join "+want.Group):
		notices.Warn("Hosts join group "+want.Group+" as they go down",
			"A host counts only once it has joined, so one that is down already may be missed if -parallelism holds it back. "+
				"To rule that out, apply rollout on its own first.")
	}
	return notices
}

// Serviced is GoesDown for a host whose node is serviced, which knows only what Ironic holds of the group.
func (t *Together) Serviced(host string, progress Progress) (notices Notices) {
	switch {
	case progress.State != ironic.Active:
	case progress.Group == "":
		return t.goesDownUnrolled(host)
	case !progress.HasCheck && t.first("service "+progress.Group):
		notices.Warn("Group "+progress.Group+" has a member that servicing cannot check",
			"The next host goes down as soon as Ironic calls %s active, which is before its system has booted. Set url or tcp in its deployment's ready, and apply that first.", host)
	}
	return notices
}

func (t *Together) goesDownUnrolled(host string) (notices Notices) {
	if slices.Contains(t.unrolled, host) {
		return nil
	}
	if t.unrolled = append(t.unrolled, host); len(t.unrolled) == 2 {
		notices.Warn("Several running hosts go down together",
			"This plan takes down %s, and perhaps more, without waiting for one to come back before the next. "+
				"To take turns, set rollout and ready on their deployments.", listed(t.unrolled, "and"))
	}
	return notices
}

func (t *Together) first(topic string) bool {
	if t.said == nil {
		t.said = map[string]bool{}
	}
	said := t.said[topic]
	t.said[topic] = true
	return !said
}
