package marker

// Founding is a member's part in the first start of its named group. It is kept in the rollout marker until the member
// has been ready.
type Founding string

// The parts.
const (
	// HasRun says that the group has run, or may have. It is the zero value, so that a member which an earlier release
	// deployed, or which was imported or recovered, rules a founder out.
	HasRun Founding = ""
	// Candidate asks to be the founder. Other runs defer to it.
	Candidate Founding = "candidate"
	// Founder is the one member whose config drive tells it to found the group.
	Founder Founding = "founder"
	// Follower was not told to found.
	Follower Founding = "follower"
	// Vacancy is a Follower that also records that the founder has left without having been ready, so another may found.
	Vacancy Founding = "vacancy"
)

// IsPending reports whether the member knows of no run of its group. A value that this release does not know is not pending.
func (f Founding) IsPending() bool { return f == Follower || f.AllowsFounder() }

// AllowsFounder reports whether the member holds the group's right to a founder. A group that has members gets no
// founder unless one of them does, so a lost marker can never cause a second founding.
func (f Founding) AllowsFounder() bool { return f == Candidate || f == Founder || f == Vacancy }
