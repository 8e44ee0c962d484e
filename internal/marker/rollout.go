package marker

import (
	"encoding/json"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Hooks says whether a deployment has rollout.before or rollout.after. It is
// empty in a marker of a release that did not record that.
type Hooks string

// The values of Hooks.
const (
	NoHooks  Hooks = "none"
	HasHooks Hooks = "some"
)

// Membership is what others need to know of a deployment's ready and rollout. It never holds a command or a secret.
type Membership struct {
	// Group is empty for a host that takes turns only with the others of one run.
	Group string `json:"group"`
	// MaxUnavailable is empty without rollout.
	MaxUnavailable string `json:"max_unavailable"`
	// URL has no login and no query.
	URL      string `json:"url,omitempty"`
	TCP      string `json:"tcp,omitempty"`
	Insecure bool   `json:"insecure,omitempty"`
	// NeedsCertificates says that the URL is checked with a CA or a client certificate.
	NeedsCertificates bool   `json:"needs_certificates,omitempty"`
	Timeout           string `json:"timeout,omitempty"`
	// CheckDigest is a Fingerprint of a check that is not stored whole: a command, or a URL with a login or a query.
	CheckDigest string `json:"check_digest,omitempty"`
	Hooks       Hooks  `json:"hooks,omitempty"`
}

// HasCheck reports whether the deployment is known to have ready.
func (m Membership) HasCheck() bool { return m.URL+m.TCP+m.CheckDigest != "" }

// NeedsConfiguration reports whether a turn needs something that only the deployment's
// configuration has: a hook, a command, a secret or a certificate.
func (m Membership) NeedsConfiguration() bool {
	return (m.Group != "" && m.Hooks != NoHooks) || m.CheckDigest != "" || m.NeedsCertificates
}

// Text returns the membership as plans compare it and private state holds it. It is empty without a named group. It
// leaves out the fields that earlier releases did not store, so that their absence plans no update.
func (m Membership) Text() string {
	if m.Group == "" {
		return ""
	}
	m.CheckDigest, m.Hooks = "", ""
	return ironic.Text(m)
}

// Reason is why a host has a turn. Hooks get it as IRONIC_TURN_REASON.
type Reason string

// The reasons. Only rollout.after runs for ToDeploy, since the host ran nothing before.
const (
	ToDeploy   Reason = "deploy"
	ToRebuild  Reason = "rebuild"
	ToReimage  Reason = "reimage"
	ToService  Reason = "service"
	ToReboot   Reason = "reboot"
	ToPowerOff Reason = "power off"
	ToRescue   Reason = "rescue"
	ToRemove   Reason = "remove"
)

// LeavesDown reports whether the host is meant to stay down after its turn.
func (r Reason) LeavesDown() bool { return r == ToPowerOff || r == ToRescue || r == ToRemove }

// Rollout is the marker of a deployment's ready and rollout. It is kept in the node's extra, because an undeploy erases
// the deployment's own marker, and a host in the middle of a reimage must still count as a member.
type Rollout struct {
	Version int `json:"version"`
	Membership
	// Announcement says that a run holds a place in the budget for this host. The run changes it
	// regularly to show that it is alive. It counts only while provision_updated_at is still Since.
	Announcement string `json:"announcement,omitempty"`
	Since        string `json:"since,omitempty"`
	// Turn is set from just before rollout.before until rollout.after has succeeded.
	Turn Reason `json:"turn,omitempty"`
	// Founding is empty once the member has been ready, or if it came to a group that had run.
	Founding Founding `json:"founding,omitempty"`
}

// Join sets the membership. A part in the founding of one group means nothing in another.
func (r *Rollout) Join(membership Membership) {
	if r.Group != membership.Group {
		r.Founding = HasRun
	}
	r.Membership = membership
}

// OfRollout returns the node's rollout marker, or as much of a damaged one as can be read. The next update of the
// deployment writes it anew.
func OfRollout(node *ironic.Node) (marker Rollout) {
	_ = json.Unmarshal([]byte(node.Extra().Text(RolloutKey)), &marker)
	marker.Version = version
	return marker
}

// PatchRollout adds to a patch what it takes to change the node's marker. A marker that is left empty is removed.
func PatchRollout(patch *ironic.Patch, node *ironic.Node, change func(*Rollout)) error {
	before := OfRollout(node)
	after := before
	switch change(&after); after {
	case before:
		return nil
	case Rollout{Version: version}:
		return patch.Keys(node.Fields, "extra", ironic.Keys{Dropped: []string{RolloutKey}})
	default:
		return patch.Keys(node.Fields, "extra", ironic.Keys{Wanted: ironic.Document{RolloutKey: after}})
	}
}
