package marker

import (
	"encoding/json"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Membership is what other runs need to know of a member of a group. It never holds a command or a secret.
type Membership struct {
	Group          string `json:"group"`
	MaxUnavailable string `json:"max_unavailable"`
	URL            string `json:"url,omitempty"`
	TCP            string `json:"tcp,omitempty"`
	Insecure       bool   `json:"insecure,omitempty"`
	// NeedsCertificates says that the URL is checked with a CA or a client certificate.
	NeedsCertificates bool   `json:"needs_certificates,omitempty"`
	Timeout           string `json:"timeout,omitempty"`
}

// Text is the membership in the form that plans compare, and that private state holds. It is empty without a group.
func (m Membership) Text() string {
	if m.Group == "" {
		return ""
	}
	return ironic.Text(m)
}

// Rollout is kept in a node's extra. The deployment's own marker goes with each
// undeploy, and a host in the middle of a reimage must still count as a member.
type Rollout struct {
	Version int `json:"version"`
	Membership
	// Announcement counts only while the node's provision_updated_at is still Since.
	Announcement string `json:"announcement,omitempty"`
	Since        string `json:"since,omitempty"`
}

// OfRollout reads what it can. The next update of the deployment mends a damaged marker.
func OfRollout(node *ironic.Node) (marker Rollout) {
	_ = json.Unmarshal([]byte(node.Extra().Text(RolloutKey)), &marker)
	marker.Version = version
	return marker
}
