package marker

import (
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Node is kept in a node's extra.
type Node struct {
	Header
	// Done is false until the create has finished.
	Done bool `json:"done"`
	// Owned names what the configuration has set. Only these are removed from the node when they leave the configuration.
	Owned     Ownership `json:"owned"`
	Inspected bool      `json:"inspected,omitempty"`
	Adopted   bool      `json:"adopted,omitempty"`
	// Applied identifies the RAID, BIOS settings and firmware that the host was given.
	Applied *Applied `json:"applied,omitempty"`
	// Applying and CleaningSince note a cleaning or servicing before it is asked
	// for, because Ironic keeps no record of one that succeeded.
	Applying      *Applied `json:"applying,omitempty"`
	CleaningSince string   `json:"cleaning_since,omitempty"`
	// CleanedWith and Cleaning are what the first release wrote in place of Applied and Applying.
	CleanedWith string `json:"cleaned_with,omitempty"`
	Cleaning    string `json:"cleaning,omitempty"`
	// Servicing says that Applying is for a deployed host.
	Servicing bool `json:"servicing,omitempty"`
	// PowerOwed is a power target that waits for the turn of the host's deployment.
	PowerOwed ironic.Verb `json:"power_owed,omitempty"`
	// OutdatedAgent names a boot of the agent that came before a change of the node's settings, so that no work uses it.
	OutdatedAgent string `json:"outdated_agent,omitempty"`
	// Recovery is set on a node that was enrolled again after Ironic lost it.
	Recovery Recovery `json:"recovery,omitempty"`
}

// Ownership names the fields, keys, ports and traits that a configuration has set on a node. It never holds their
// values.
type Ownership struct {
	Fields       []string `json:"fields,omitempty"`
	DriverInfo   []string `json:"driver_info,omitempty"`
	Properties   []string `json:"properties,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	Extra        []string `json:"extra,omitempty"`
	Ports        []string `json:"ports,omitempty"`
	Traits       []string `json:"traits,omitempty"`
	Maintenance  bool     `json:"maintenance,omitempty"`
}

// TakenFrom reports whether another resource has claimed the node since the
// one with this claim did. Imported and upgraded resources have no claim.
func (m *Node) TakenFrom(claim string) bool {
	return m != nil && claim != "" && m.Claim != claim
}

// AppliedBy returns what the host has been given by now. It also recognises work that ended while no run was watching.
func (m *Node) AppliedBy(node ironic.Status) (applied *Applied, cleanedWith string) {
	end := ironic.Manageable
	if m.Servicing {
		end = ironic.Active
	}
	succeeded := node.State == end && node.LastError == "" && !node.HidesLastError
	switch {
	case (m.Applying == nil && m.Cleaning == "") || node.StateChangedAt == m.CleaningSince:
		return m.Applied, m.CleanedWith
	case m.Applying == nil || m.Applied == nil:
		if succeeded {
			return nil, m.Cleaning
		}
		return nil, ""
	case succeeded:
		return m.Applying.Or(*m.Applied).Stored(), ""
	default:
		return m.Applied.Without(*m.Applying).Stored(), ""
	}
}

// Recovering returns the marker's Recovery, or "" once the recovery is over. It is over when the node has a deployment's
// marker, or is neither deployed nor on its way to being adopted.
func (m *Node) Recovering(node *ironic.Node) Recovery {
	onItsWay := slices.Contains([]ironic.State{ironic.Enroll, ironic.Verifying, ironic.Manageable, ironic.AdoptFailed}, node.State)
	if m == nil || node.InstanceInfo()[Key] != nil || (!onItsWay && !node.State.Deployed()) {
		return ""
	}
	return m.Recovery
}

// OfNode returns nil if the node has no marker.
func OfNode(node *ironic.Node) (*Node, error) { return read[Node](node.Extra(), "node "+node.Label()) }

// Recovery says why a node was enrolled again after Ironic lost it.
type Recovery string

// The kinds of recovery. They are stored in markers.
const (
	// RecoveryAdopt is for a host that is known to run.
	RecoveryAdopt Recovery = "adopt"
	// RecoveryWait is for a host that may run. Its deployment, if it has one, adopts it.
	RecoveryWait Recovery = "wait"
)
