package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Lifecycle says how far a node must have come. Each flag is a minimum, which
// a deployed node has met.
type Lifecycle struct {
	Manage, Clean, Inspect, Available, Adopt bool
	RAID                                     *hardware.RAID
	BIOS                                     []hardware.Step
}

// Cleaning identifies the manual cleaning that is asked for; "" means none.
func (l Lifecycle) Cleaning() string {
	raid, _ := l.RAID.Plan("") // Only a named interface can be the wrong one.
	if !l.Clean || len(raid.Steps)+len(l.BIOS) == 0 {
		return ""
	}
	var settings []map[string]any
	for _, step := range l.BIOS {
		settings = append(settings, step.Args)
	}
	sum := sha256.Sum256([]byte(ironic.Text([]any{len(raid.Steps) > 0, raid.Target, settings})))
	return hex.EncodeToString(sum[:8])
}

// SealCleaning makes a Cleaning fit for a marker, which any reader of the node
// can see. BIOS settings may hold a password, so it is salted and slow to guess.
func SealCleaning(nodeUUID, cleaning string) string {
	if cleaning == "" || strings.Contains(cleaning, "$") {
		return cleaning
	}
	return nodeUUID + "$" + Fingerprint(nodeUUID, cleaning)
}

// NeedsCleaning reports whether other settings are asked for than were applied.
// The first release's markers hold those unsealed.
func (l Lifecycle) NeedsCleaning(cleanedWith string) bool {
	wanted := l.Cleaning()
	if salt, _, sealed := strings.Cut(cleanedWith, "$"); sealed {
		wanted = SealCleaning(salt, wanted)
	}
	return wanted != "" && wanted != cleanedWith
}

// Recovery says why a node was enrolled again after Ironic lost it.
type Recovery string

// The kinds of recovery. They are stored in markers.
const (
	// RecoveryAdopt is for a host that is known to run.
	RecoveryAdopt Recovery = "adopt"
	// RecoveryWait is for a host that may run. Its deployment, if it has one, adopts it.
	RecoveryWait Recovery = "wait"
)

// Progress is how far a node had come when it was last read. Plans are made
// from it alone, so that an apply does only the work that its plan showed.
// It is stored in Terraform's private state.
type Progress struct {
	State       ironic.State `json:"state"`
	Target      ironic.State `json:"target,omitempty"`
	Inspected   bool         `json:"inspected,omitempty"`
	Adopted     bool         `json:"adopted,omitempty"`
	CleanedWith string       `json:"cleaned_with,omitempty"`
	// OwnedFields are the top-level fields that the configuration has set.
	OwnedFields []string `json:"owned_fields,omitempty"`
	// UnfinishedDeployment is the claim of a deployment of ours that no
	// resource has in its state yet.
	UnfinishedDeployment string `json:"unfinished_deployment,omitempty"`
	// LeftInMaintenance is set if a run was killed amid a change.
	LeftInMaintenance bool `json:"left_in_maintenance,omitempty"`
	// Taken is set if another resource has claimed the node.
	Taken bool `json:"taken,omitempty"`
	// SeenAt is the node's provision_updated_at.
	SeenAt        string               `json:"seen_at,omitempty"`
	BMC           hardware.BMCLocation `json:"bmc,omitzero"`
	SkipsCleaning bool                 `json:"skips_cleaning,omitempty"`
	Recovery      Recovery             `json:"recovery,omitempty"`
}

// Work lists the steps that a node still needs, in their order.
type Work struct {
	Adopt, Manage, Clean, Inspect, Provide bool
}

// Remaining returns the work between a node's progress and the lifecycle.
func (l Lifecycle) Remaining(progress Progress) Work {
	if progress.State.Deployed() {
		return Work{}
	}
	if progress.Recovery != "" {
		return Work{Adopt: progress.Recovery == RecoveryAdopt}
	}
	onItsWay := slices.Contains([]ironic.State{ironic.Deleting, ironic.Cleaning, ironic.CleanWait}, progress.State)
	available := progress.State == ironic.Available || (progress.Target == ironic.Available && onItsWay)
	if l.Adopt && !progress.Adopted && !available {
		return Work{Adopt: true}
	}
	unverified := progress.State == ironic.Enroll || progress.State == ironic.Verifying
	work := Work{
		Manage:  unverified && (l.Manage || l.Clean || l.Inspect || l.Available),
		Clean:   l.NeedsCleaning(progress.CleanedWith),
		Inspect: l.Inspect && !progress.Inspected,
	}
	work.Provide = l.Available && (!available || work.Clean || work.Inspect)
	return work
}
