package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// NodeSettings is what a node's configuration or state says.
type NodeSettings struct {
	// Name is the node's name, which may be empty. Label names the node in messages, and is never empty.
	Name, Label string
	Machine     hardware.Machine
	// Simulated says that the driver is fake-hardware, which reaches no machine through its BMC.
	Simulated bool
	// AgentURLs are deploy_kernel and deploy_ramdisk, where they are known.
	AgentURLs      []string
	Lifecycle      Lifecycle
	AutomatedClean *bool
	ResourceClass  string
	OnDestroy      NodeOnDestroy
	PowerTarget    ironic.Verb
	SecureBoot     bool
	SkipHooks      bool
	// Maintenance is nil unless maintenance is set and known.
	Maintenance *bool
	// RootDevice and the interfaces are empty if they are not set, or not known.
	RootDevice                        ironic.Document
	NetworkInterface, DeployInterface string
	// Unknown lists the arguments that are not fully known yet.
	Unknown []string
}

func (s NodeSettings) isUnknown(attributes ...string) bool {
	return slices.ContainsFunc(attributes, func(attribute string) bool { return slices.Contains(s.Unknown, attribute) })
}

// NodeOnDestroy says what a node's destroy does.
type NodeOnDestroy string

// The values of a node's on_destroy.
const (
	NodeDelete     NodeOnDestroy = "delete"
	NodeForget     NodeOnDestroy = "forget"
	NodeUnregister NodeOnDestroy = "unregister"
)

// NodeNotes is a node's private state. Terraform stores it, so every later release must be able to read it.
type NodeNotes struct {
	Progress
	// Imported is set from an import until the first update.
	Imported bool `json:"imported,omitempty"`
	// Lost is set while Ironic does not know the node.
	Lost Loss `json:"lost,omitempty"`
}

// Enrolled is a node in state.
type Enrolled struct {
	NodeSettings
	NodeNotes
	UUID, Claim string
}

// NodeDecision is what a plan says about a node.
type NodeDecision struct {
	Action DiskAction
	// Progress is what the work is counted from, and Pending says that an update has work to do.
	Progress Progress
	Pending  bool
	// Work is what is sure to be done.
	Work Work
	// Power is the power target to ask for, if any.
	Power ironic.Verb
	// Downtime is why the running host goes down, if it does. Defers says that this waits for its deployment's turn.
	Downtime marker.Reason
	Defers   bool
	Notices  Notices
}

// CreateNode decides for a new node. running is set if the create takes over a running host's node.
func (p Policy) CreateNode(want NodeSettings, running bool) (decision NodeDecision) {
	if running {
		return NodeDecision{Action: None, Notices: TakeoverNotice(want.Label, "will be")}
	}
	decision.Action = p.cleaning(&decision.Notices, want, Progress{State: ironic.Enroll, Applied: &marker.Applied{}})
	return decision
}

// UpdateNode decides for a node that is both in state and in the configuration.
func (p Policy) UpdateNode(have Enrolled, want NodeSettings) NodeDecision {
	decision := NodeDecision{Action: None, Progress: p.progress(have, want)}
	notices, progress := &decision.Notices, decision.Progress
	decision.Work = want.Lifecycle.Remaining(progress)
	decision.Pending = have.Lost != "" || progress.LeftInMaintenance || progress.PowerOwed != "" || decision.Work != Work{}
	// An import must not power-cycle a running host.
	if want.PowerTarget == progress.PowerOwed || (want.PowerTarget != have.PowerTarget && (!have.Imported || !have.State.Deployed())) {
		decision.Power = want.PowerTarget
	}
	switch {
	case have.Lost == Unexplained || (have.Lost != "" && p.OnLostHost != LostAdopt):
		refuseLost(notices, have.Label)
	case progress.State.Deployed():
		want.checkWhileDeployed(&decision, have)
	case progress.Recovery == marker.RecoveryAdopt:
		announceRecovery(notices, want.Label)
	case progress.Recovery == marker.RecoveryWait:
		notices.Warn("Host "+want.Label+" is enrolled again, and not cleaned",
			"Ironic has lost it, and it may be running. Its deployment, if it has one, adopts it. Otherwise its inspection and cleaning wait until on_lost_host is removed.")
	default:
		decision.Action = p.cleaning(notices, want, progress)
	}
	if trusted := (Hardware{Firmware: want.Lifecycle.Firmware}); have.Claim == "" && trusted.Lacking(progress).IsEmpty() && !trusted.Lacking(have.Progress).IsEmpty() {
		notices.Warn("Firmware of host "+want.Label+" is taken on trust", "The node was imported, so this first update flashes nothing, and only records the URLs. A later change of a URL is applied.")
	}
	return decision
}

// progress adds to the notes what is taken on trust from an import or an older
// provider, so that neither leads to cleaning or inspection.
func (p Policy) progress(have Enrolled, want NodeSettings) Progress {
	progress, before := have.Progress, have.Lifecycle.Wanted()
	applied := progress.AppliedParts(have.UUID, before, want.Lifecycle.Wanted())
	if progress.Applied == nil && before.RAID.OnlyClearsSoftware() {
		// The first release did nothing for that, and an upgrade must not clean.
		applied.RAID = Hardware{RAID: before.RAID}.Applied(have.UUID).RAID
	}
	if have.Claim == "" {
		trusted := have.Lifecycle
		if have.Imported && (progress.State == ironic.Available || progress.State.Deployed()) {
			trusted = want.Lifecycle
		}
		progress.Inspected = progress.Inspected || trusted.Inspect
		applied = trusted.Wanted().Applied(have.UUID).Or(applied)
	}
	progress.Applied, progress.CleanedWith = &applied, ""
	switch {
	case have.Lost != "" && progress.State.Deployed():
		progress.State, progress.Recovery = ironic.Enroll, marker.RecoveryAdopt
	case have.Lost != "":
		progress.State, progress.Recovery = ironic.Enroll, cmp.Or(progress.Recovery, marker.RecoveryWait)
	case progress.Recovery == marker.RecoveryWait && p.OnLostHost != LostAdopt:
		progress.Recovery = ""
	}
	return progress
}

// cleaning announces the work that cleans a node's disks.
func (p Policy) cleaning(notices *Notices, want NodeSettings, progress Progress) DiskAction {
	skips := progress.SkipsCleaning && !slices.Contains(progress.OwnedFields, "automated_clean")
	if want.AutomatedClean != nil {
		skips = !*want.AutomatedClean
	}
	causeOf := func(lifecycle Lifecycle, skips bool) string {
		switch work := lifecycle.Remaining(progress); {
		case work.Clean:
			return "cleaning applies " + describeWork(lifecycle.Wanted().Lacking(progress), progress)
		case work.Provide && !skips:
			return "it is made available, which runs Ironic's automated cleaning where that is on"
		default:
			return ""
		}
	}
	least, most := want.bounds()
	loss := wipe{host: want.Label, outcome: "cleaned", cost: losesAllDisks, cause: causeOf(least, skips || want.isUnknown("automated_clean"))}
	if loss.cause == "" && causeOf(most, skips && !want.isUnknown("automated_clean")) != "" {
		loss.cause, loss.unsure = listed(want.Unknown, "and")+" is not known until apply", true
	}
	if loss.cause != "" {
		return p.announce(notices, Clean, loss)
	}
	if want.Lifecycle.Remaining(progress).Adopt {
		notices.Warn("Host "+want.Label+" will be adopted",
			"It has adopt = true, so Ironic takes it to be running and it cannot be deployed. If the host is blank, remove adopt from this node.")
	}
	return None
}

// bounds returns the least and the most that the node's settings can ask for, whatever the unknown values prove to be.
func (s NodeSettings) bounds() (least, most Lifecycle) {
	least, most = s.Lifecycle, s.Lifecycle
	least.Adopt, least.Retired = least.Adopt || s.isUnknown("adopt"), least.Retired || s.isUnknown("retired")
	most.Clean, most.Inspect, most.Available = most.Clean || s.isUnknown("clean"), most.Inspect || s.isUnknown("inspect"), most.Available || s.isUnknown("available")
	most.ServiceWhenDeployed = most.ServiceWhenDeployed || s.isUnknown("service_when_deployed")
	if s.isUnknown("raid_config", "bios_settings") {
		least.Clean, most.BIOS = false, []hardware.Step{{Step: "unknown"}}
	}
	if s.isUnknown("firmware") {
		most.Firmware = []hardware.Firmware{{Component: "unknown"}}
	}
	return least, most
}

// describeWork names the arguments that are applied, with any drift that is the reason.
func describeWork(lacking Hardware, progress Progress) string {
	if len(lacking.BIOS) > 0 && len(progress.Drifted) > 0 {
		return fmt.Sprintf("%s (%s)", lacking, listed(progress.Drifted, "and"))
	}
	return lacking.String()
}

// UndeploysOnDestroy reports whether the node holds a deployment that no resource has in its state.
func (e Enrolled) UndeploysOnDestroy() bool {
	return e.IsDeletedOnDestroy() && e.State.Deployed() && (e.UnfinishedDeployment != "" || e.HandedOn)
}

// DestroyNode is for a node that leaves the configuration, or is replaced.
func (p Policy) DestroyNode(have Enrolled) (notices Notices) {
	switch {
	case have.OnDestroy == NodeForget || have.Taken:
	case have.Lost != "":
		notices.Warn("Node "+have.Label+" is only removed from state", "Ironic no longer knows it.")
	case have.UndeploysOnDestroy():
		p.announce(&notices, None, wipe{
			host: have.Label, outcome: "undeployed", cost: undeployCost(have.SkipsCleaning),
			cause: "its node is destroyed, and holds a deployment that an earlier apply left unfinished",
		})
	case have.State == ironic.CleanFailed:
		notices.Warn("Host "+have.Label+" has not been cleaned", "Its last cleaning failed, and destroying its node does not try again. Data may remain on its disks.")
	}
	return notices
}

// ReplaceNode is CreateNode for a node that Terraform destroys first.
func (p Policy) ReplaceNode(have Enrolled, want NodeSettings) NodeDecision {
	decision := p.CreateNode(want, false)
	decision.Notices = append(p.DestroyNode(have), decision.Notices...)
	if have.Lost != "" && have.State.Deployed() {
		refuseLost(&decision.Notices, have.Label)
	}
	if have.UndeploysOnDestroy() && p.AllowWipe {
		decision.Action = Reimage
	}
	return decision
}

// IsDeletedOnDestroy reports whether a destroy deletes the node, which it can do only once the host is undeployed.
func (e Enrolled) IsDeletedOnDestroy() bool {
	return e.OnDestroy == NodeDelete && !e.Taken && e.Lost == ""
}

// InMaintenance says whether the node is in maintenance after its update. Removing the argument ends only a maintenance that it began.
func (s NodeSettings) InMaintenance(before NodeSettings, now bool) bool {
	switch {
	case s.Maintenance != nil:
		return *s.Maintenance
	case s.isUnknown("maintenance"):
		return false // The turn's own preflight looks again.
	default:
		return now && before.Maintenance == nil
	}
}
