package provision

import (
	"fmt"
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// nodeMarker is kept in a node's extra.
type nodeMarker struct {
	markerHeader
	// Done is false until the create has finished.
	Done bool `json:"done"`
	// Owned is what the configuration set, and so what its removal may remove.
	Owned     ownership `json:"owned"`
	Inspected bool      `json:"inspected,omitempty"`
	Adopted   bool      `json:"adopted,omitempty"`
	// Applied identifies the RAID, BIOS settings and firmware that the host was given.
	Applied *plan.Applied `json:"applied,omitempty"`
	// Applying and CleaningSince note a cleaning or servicing before it is asked
	// for, because Ironic keeps no record of one that succeeded.
	Applying      *plan.Applied `json:"applying,omitempty"`
	CleaningSince string        `json:"cleaning_since,omitempty"`
	// CleanedWith and Cleaning are what the first release wrote in place of Applied and Applying.
	CleanedWith string `json:"cleaned_with,omitempty"`
	Cleaning    string `json:"cleaning,omitempty"`
	// Servicing says that Applying is for a deployed host.
	Servicing bool `json:"servicing,omitempty"`
	// Recovery is set on a node that was enrolled again after Ironic lost it.
	Recovery plan.Recovery `json:"recovery,omitempty"`
}

// ownership holds names only, never values.
type ownership struct {
	Fields       []string `json:"fields,omitempty"`
	DriverInfo   []string `json:"driver_info,omitempty"`
	Properties   []string `json:"properties,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	Extra        []string `json:"extra,omitempty"`
	Ports        []string `json:"ports,omitempty"`
	Traits       []string `json:"traits,omitempty"`
	Maintenance  bool     `json:"maintenance,omitempty"`
}

func (s NodeSpec) ownership() ownership {
	return ownership{
		Fields:       slices.Sorted(maps.Keys(s.Fields)),
		DriverInfo:   slices.Sorted(maps.Keys(s.DriverInfo)),
		Properties:   slices.Sorted(maps.Keys(s.Properties)),
		Capabilities: slices.Sorted(maps.Keys(s.Capabilities)),
		Extra:        slices.Sorted(maps.Keys(s.Extra)),
		Ports:        s.macs(),
		Traits:       slices.Sorted(slices.Values(s.Traits)),
		Maintenance:  s.wantsMaintenance(),
	}
}

func nodeMarkerOf(node *ironic.Node) (*nodeMarker, error) {
	marker, err := readMarker[nodeMarker](node.Extra())
	if err != nil {
		return nil, fmt.Errorf("node %s: %w", node.Label(), err)
	}
	return marker, nil
}

// takenFrom reports whether another resource has claimed the node since the
// one with this claim did. Imported and upgraded resources have no claim.
func (m *nodeMarker) takenFrom(claim string) bool {
	return m != nil && claim != "" && m.Claim != claim
}

// applied also recognises work that ended while no run was watching.
func (m *nodeMarker) applied(node ironic.Status) (applied *plan.Applied, cleanedWith string) {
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

// recovery lasts until the node has a deployment's marker, or is put to other use.
func (m *nodeMarker) recovery(node *ironic.Node) plan.Recovery {
	onItsWay := slices.Contains([]ironic.State{ironic.Enroll, ironic.Verifying, ironic.Manageable, ironic.AdoptFailed}, node.State)
	if m == nil || node.InstanceInfo()[MarkerKey] != nil || (!onItsWay && !node.State.Deployed()) {
		return ""
	}
	return m.Recovery
}
