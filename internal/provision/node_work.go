package provision

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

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
}

// ProgressOf reads a node's progress for the resource that holds claim.
func ProgressOf(node *ironic.Node, claim string) (Progress, error) {
	progress := Progress{
		State:             node.State,
		Target:            node.Target,
		Inspected:         node.InspectedAt != "",
		LeftInMaintenance: node.Maintenance && node.MaintenanceReason == ourMaintenance,
	}
	marker, err := nodeMarkerOf(node)
	if err != nil {
		return progress, err
	}
	if marker != nil {
		progress.Inspected = progress.Inspected || marker.Inspected
		progress.Adopted = marker.Adopted
		progress.CleanedWith = marker.cleanedWith(node.Status)
		progress.Taken = marker.takenFrom(claim)
		if marker.Claim == claim {
			progress.OwnedFields = marker.Owned.Fields
		}
	}
	deployment, err := deploymentMarkerOf(node)
	if deployment != nil && deployment.Phase == phaseDeploying {
		progress.UnfinishedDeployment = deployment.Claim
	}
	return progress, err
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
	available := progress.State == ironic.Available ||
		(progress.Target == ironic.Available && Running(ironic.Status{State: progress.State}) != "")
	if l.Adopt && !progress.Adopted && !available {
		return Work{Adopt: true}
	}
	unverified := progress.State == ironic.Enroll || progress.State == ironic.Verifying
	work := Work{
		Manage:  unverified && (l.Manage || l.Clean || l.Inspect || l.Available),
		Clean:   l.Cleaning() != "" && l.Cleaning() != progress.CleanedWith,
		Inspect: l.Inspect && !progress.Inspected,
	}
	work.Provide = l.Available && (!available || work.Clean || work.Inspect)
	return work
}

// prepare does the work, in the order that RAID, inspection and ports need.
func (c *nodeChange) prepare(ctx context.Context, work Work) error {
	if work.Adopt {
		c.marker.Adopted = true
		return c.reach(ctx, Adopt)
	}
	if work.Manage {
		if err := c.reach(ctx, Manage); err != nil {
			return err
		}
	}
	if work.Clean {
		if err := c.clean(ctx); err != nil {
			return err
		}
	}
	if work.Inspect {
		if err := c.reach(ctx, Inspect); err != nil {
			return err
		}
		// Inspection edits ports, and Ironic allows their repair only now.
		if err := c.ensurePorts(ctx); err != nil {
			return err
		}
	}
	if work.Provide {
		return c.reach(ctx, Provide)
	}
	return nil
}

func (c *nodeChange) clean(ctx context.Context) error {
	raid, err := c.spec.raidPlan(c.driver, c.node.Fields)
	if err != nil {
		return err
	}
	if err := c.reach(ctx, Withdraw); err != nil {
		return err
	}
	if raid.Target != nil {
		if err := c.Client.SetTargetRAID(ctx, c.node.UUID, raid.Target); err != nil {
			return err
		}
	}
	c.marker.Cleaning, c.marker.CleaningSince = c.spec.Lifecycle.Cleaning(), c.status.StateChangedAt
	if err := c.saveMarker(ctx); err != nil {
		return err
	}
	steps := stepDocuments(append(raid.Steps, c.spec.Lifecycle.BIOS...))
	if err := c.reachWith(ctx, Clean, ironic.Transition{Verb: ironic.VerbClean, Steps: steps}); err != nil {
		return err
	}
	c.marker.CleanedWith, c.marker.Cleaning, c.marker.CleaningSince = c.marker.Cleaning, "", ""
	return c.saveMarker(ctx)
}

func stepDocuments(steps []hardware.Step) []ironic.Document {
	documents := make([]ironic.Document, len(steps))
	for i, step := range steps {
		documents[i] = ironic.Document{"interface": step.Interface, "step": step.Step, "args": step.Args}
		if step.Priority != nil {
			documents[i]["priority"] = *step.Priority
		}
	}
	return documents
}
