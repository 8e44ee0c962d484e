package plan

import (
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Lifecycle says how far a node must have come. Each flag is a minimum, which
// a deployed node has met.
type Lifecycle struct {
	Manage, Clean, Inspect, Available, Adopt bool
	// Retired keeps the node from being made available, even if Available is set.
	Retired, ServiceWhenDeployed bool
	Hardware
	// RAIDInterface is empty if it is not known.
	RAIDInterface string
}

// Wanted returns as much of the hardware as the flags ask for, and as there is work to do for.
func (l Lifecycle) Wanted() Hardware {
	wanted := l.Hardware
	if raid, err := l.RAID.Plan(l.RAIDInterface); !l.Clean || (err == nil && len(raid.Steps) == 0) {
		wanted.RAID = nil
	}
	if !l.Clean && !l.ServiceWhenDeployed {
		wanted.BIOS = nil
	}
	return wanted
}

// Progress is how far a node had come when it was last read. Plans are made
// from it alone, so that an apply does only the work that its plan showed.
// It is stored in Terraform's private state.
type Progress struct {
	State     ironic.State `json:"state"`
	Target    ironic.State `json:"target,omitempty"`
	Inspected bool         `json:"inspected,omitempty"`
	Adopted   bool         `json:"adopted,omitempty"`
	// Applied is nil for a node with no marker, or with one of the first release, which has CleanedWith in its place.
	Applied     *marker.Applied `json:"applied,omitempty"`
	CleanedWith string          `json:"cleaned_with,omitempty"`
	// Drifted describes each BIOS setting that has changed since it was applied.
	Drifted []string `json:"drifted,omitempty"`
	// LacksSecureBoot is set if the provider deployed the host without it.
	LacksSecureBoot bool `json:"lacks_secure_boot,omitempty"`
	// HasDeployment says that the host is some ironic_deployment's, and Membership is what the node holds of that one's settings.
	HasDeployment bool              `json:"has_deployment,omitempty"`
	Membership    marker.Membership `json:"membership,omitzero"`
	PoweredOff    bool              `json:"powered_off,omitempty"`
	// PowerOwed is a power target that state holds, and that still waits for the deployment's turn.
	PowerOwed ironic.Verb `json:"power_owed,omitempty"`
	// OwnedFields are the top-level fields that the configuration has set.
	OwnedFields []string `json:"owned_fields,omitempty"`
	// UnfinishedDeployment is the claim of a deployment that this provider made, and that no resource has in its state.
	// HandedOn says that a resource had it until the destroy half of a replacement ran.
	UnfinishedDeployment string `json:"unfinished_deployment,omitempty"`
	HandedOn             bool   `json:"handed_on,omitempty"`
	// LeftInMaintenance is set if a run was killed amid a change.
	LeftInMaintenance bool `json:"left_in_maintenance,omitempty"`
	// Taken is set if another resource has claimed the node.
	Taken bool `json:"taken,omitempty"`
	// SeenAt is the node's provision_updated_at.
	SeenAt        string               `json:"seen_at,omitempty"`
	BMC           hardware.BMCLocation `json:"bmc,omitzero"`
	SkipsCleaning bool                 `json:"skips_cleaning,omitempty"`
	Recovery      marker.Recovery      `json:"recovery,omitempty"`
}

// Work lists the steps that a node still needs, in their order.
type Work struct {
	Adopt, Manage, Clean, Inspect, Provide, Service bool
}

// serviceable lists the states in which a host can be serviced, now or once its servicing has ended.
var serviceable = []ironic.State{ironic.Active, ironic.ServiceFailed, ironic.Servicing, ironic.ServiceWait}

// Remaining returns the work between a node's progress and the lifecycle.
func (l Lifecycle) Remaining(progress Progress) Work {
	if progress.State.Deployed() {
		return Work{Service: l.ServiceWhenDeployed && slices.Contains(serviceable, progress.State) && !progress.Taken &&
			progress.Recovery == "" && (progress.UnfinishedDeployment == "" || progress.HandedOn) && !l.Wanted().WithoutRAID().Lacking(progress).IsEmpty()}
	}
	if progress.Recovery != "" {
		return Work{Adopt: progress.Recovery == marker.RecoveryAdopt}
	}
	onItsWay := slices.Contains([]ironic.State{ironic.Deleting, ironic.Cleaning, ironic.CleanWait}, progress.State)
	available := progress.State == ironic.Available || (progress.Target == ironic.Available && onItsWay)
	if l.Adopt && !progress.Adopted && !available {
		return Work{Adopt: true}
	}
	unverified := progress.State == ironic.Enroll || progress.State == ironic.Verifying
	work := Work{
		Manage:  unverified && (l.Manage || l.Clean || l.Inspect || l.Available),
		Clean:   !l.Wanted().Lacking(progress).IsEmpty(),
		Inspect: l.Inspect && !progress.Inspected,
	}
	work.Provide = l.Available && !l.Retired && (!available || work.Clean || work.Inspect)
	return work
}

// BuildsRAID reports whether the remaining work includes RAID.
func (l Lifecycle) BuildsRAID(progress Progress) bool {
	return l.Wanted().RAID != nil && l.Remaining(progress).Clean && l.Wanted().Lacking(progress).RAID != nil
}

// IsUnheldMember reports whether the host counts in a named group, although no deployment in any state
// stands for it: it is empty, or was handed on, or its first deploy never finished.
func (p Progress) IsUnheldMember() bool {
	return p.Membership.Group != "" && (!p.State.Deployed() || p.HandedOn || p.UnfinishedDeployment != "")
}
