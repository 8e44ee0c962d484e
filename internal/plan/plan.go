// Package plan decides what a change does to a host, says why, and gives the
// permit for it. It is pure: internal/planner gathers the facts.
package plan

import (
	"fmt"
	"slices"
	"strings"
)

// DiskAction is the most that a change may do to a host's disks: its disk_action.
type DiskAction string

// The values of disk_action.
const (
	None    DiskAction = "none"
	Clean   DiskAction = "clean"
	Deploy  DiskAction = "deploy"
	Rebuild DiskAction = "rebuild"
	Reimage DiskAction = "reimage"
	// Undecided is shown as unknown, because the action depends on a value that is not known until apply.
	Undecided DiskAction = ""
)

// Policy is what the provider's own arguments allow.
type Policy struct {
	AllowWipe  bool
	OnLostHost OnLostHost
}

// Notice is a warning or an error of a plan.
type Notice struct {
	Error bool
	// Attribute is the argument that it is about, if any.
	Attribute       string
	Summary, Detail string
}

// Notices is all that a plan has to say about one resource.
type Notices []Notice

// HasError reports whether the plan must fail.
func (n Notices) HasError() bool {
	return slices.ContainsFunc(n, func(notice Notice) bool { return notice.Error })
}

// Warn adds a warning. Terraform folds warnings with one summary, so each summary names its host.
func (n *Notices) Warn(summary, format string, args ...any) {
	*n = append(*n, Notice{Summary: summary, Detail: fmt.Sprintf(format, args...)})
}

// Fail adds an error. attribute may be empty.
func (n *Notices) Fail(attribute, summary, format string, args ...any) {
	*n = append(*n, Notice{Error: true, Attribute: attribute, Summary: summary, Detail: fmt.Sprintf(format, args...)})
}

// What a wipe costs.
const (
	losesRootDisk = "Data on its root disk will be lost."
	losesAllDisks = "Data on its disks will be lost."
)

// wipe describes what a plan does to one host's disks, for a message.
type wipe struct {
	// host is the host's name, or words that can stand in for it after "Host".
	host           string
	outcome, cause string
	cost           string
	// unsure is set if only values that are not known yet could cause it.
	unsure bool
}

// announce is the one way in which a plan says that it touches a disk. It
// returns the action as far as the policy and unknown values leave it.
func (p Policy) announce(notices *Notices, action DiskAction, w wipe) DiskAction {
	switch {
	case p.AllowWipe && !w.unsure:
		notices.Warn(fmt.Sprintf("Host %s will be %s", w.host, w.outcome), "This is because %s. %s", w.cause, w.cost)
		return action
	case p.AllowWipe:
		notices.Warn(fmt.Sprintf("Host %s may be %s", w.host, w.outcome),
			"This is because %s. Apply does it only if the value calls for it. In that case: %s", w.cause, w.cost)
		return Undecided
	case w.unsure:
		notices.Warn("Apply may fail for host "+w.host,
			"The host might have to be %s, because %s. If so, apply fails and leaves it as it is, since the provider has allow_wipe = false.", w.outcome, w.cause)
	default:
		notices.Fail("", "Plan would touch the disks of host "+w.host,
			"Host %s will be %s, because %s. The provider has allow_wipe = false, which forbids that.", w.host, w.outcome, w.cause)
	}
	return None
}

// listed joins words as a sentence does, and counts those past the fifth.
func listed(words []string, conjunction string) string {
	const most = 5
	if len(words) > most+1 {
		words = append(words[:most:most], fmt.Sprint(len(words)-most, " more"))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}
