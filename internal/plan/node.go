package plan

import (
	"cmp"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// NodeSettings is what a node's configuration or state says.
type NodeSettings struct {
	// Name is empty if there is none, and Label never is.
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

// NodeNotes is a node's private state: a stored format.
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
	Action Action
	// Progress is what the work is counted from, and Pending says that an update has work to do.
	Progress Progress
	Pending  bool
	Notices  Notices
}

// CreateNode decides for a new node. running is set if the create takes over a running host's node.
func (p Policy) CreateNode(want NodeSettings, running bool) (decision NodeDecision) {
	if running {
		return NodeDecision{Action: None, Notices: TakeoverNotice(want.Label, "will be")}
	}
	decision.Action = p.cleaning(&decision.Notices, want, Progress{State: ironic.Enroll})
	return decision
}

// UpdateNode decides for a node that is both in state and in the configuration.
func (p Policy) UpdateNode(have Enrolled, want NodeSettings) NodeDecision {
	decision := NodeDecision{Action: None, Progress: p.progress(have, want)}
	notices, progress := &decision.Notices, decision.Progress
	decision.Pending = have.Lost != "" || progress.LeftInMaintenance || want.Lifecycle.Remaining(progress) != Work{}
	switch {
	case have.Lost == Unexplained || (have.Lost != "" && p.OnLostHost != LostAdopt):
		refuseLost(notices, have.Label)
	case progress.State.Deployed():
		want.checkWhileDeployed(notices, have)
	case progress.Recovery == RecoveryAdopt:
		announceRecovery(notices, want.Label)
	case progress.Recovery == RecoveryWait:
		notices.Warn("Host "+want.Label+" is enrolled again, and not cleaned",
			"Ironic has lost it, and it may be running. Its deployment, if it has one, adopts it. Otherwise its inspection and cleaning wait until on_lost_host is removed.")
	default:
		decision.Action = p.cleaning(notices, want, progress)
	}
	return decision
}

// progress adds to the notes what is taken on trust from an import or an older
// provider, so that neither leads to cleaning or inspection.
func (p Policy) progress(have Enrolled, want NodeSettings) Progress {
	progress := have.Progress
	if have.Claim == "" {
		trusted := have.Lifecycle
		if have.Imported && (progress.State == ironic.Available || progress.State.Deployed()) {
			trusted = want.Lifecycle
		}
		progress.Inspected = progress.Inspected || trusted.Inspect
		progress.CleanedWith = cmp.Or(trusted.Cleaning(), progress.CleanedWith)
	}
	switch {
	case have.Lost != "" && progress.State.Deployed():
		progress.State, progress.Recovery = ironic.Enroll, RecoveryAdopt
	case have.Lost != "":
		progress.State, progress.Recovery = ironic.Enroll, cmp.Or(progress.Recovery, RecoveryWait)
	case progress.Recovery == RecoveryWait && p.OnLostHost != LostAdopt:
		progress.Recovery = ""
	}
	return progress
}

// cleaning announces the work that erases a node's disks.
func (p Policy) cleaning(notices *Notices, want NodeSettings, progress Progress) Action {
	skips := progress.SkipsCleaning && !slices.Contains(progress.OwnedFields, "automated_clean")
	if want.AutomatedClean != nil {
		skips = !*want.AutomatedClean
	}
	causeOf := func(work Work, skips bool) string {
		switch {
		case work.Clean:
			return "raid_config or bios_settings is applied"
		case work.Provide && !skips:
			return "it is made available, which runs Ironic's automated cleaning where that is on"
		default:
			return ""
		}
	}

	// least and most take each unknown value for the one that leads to less work, or to more.
	least, most := want.Lifecycle, want.Lifecycle
	least.Adopt = least.Adopt || want.isUnknown("adopt")
	most.Clean, most.Inspect, most.Available = most.Clean || want.isUnknown("clean"), most.Inspect || want.isUnknown("inspect"), most.Available || want.isUnknown("available")
	if want.isUnknown("raid_config", "bios_settings") {
		least.Clean, most.BIOS = false, []hardware.Step{{Step: "unknown"}}
	}
	fate := wipe{host: want.Label, fate: "cleaned", cost: losesAllDisks, cause: causeOf(least.Remaining(progress), skips || want.isUnknown("automated_clean"))}
	if fate.cause == "" && causeOf(most.Remaining(progress), skips && !want.isUnknown("automated_clean")) != "" {
		fate.cause, fate.unsure = listed(want.Unknown, "and")+" is not known until apply", true
	}
	if fate.cause != "" {
		return p.announce(notices, Clean, fate)
	}
	if want.Lifecycle.Remaining(progress).Adopt {
		notices.Warn("Host "+want.Label+" will be adopted",
			"It has adopt = true, so Ironic takes it to be running and it cannot be deployed. If the host is blank, remove adopt from this node.")
	}
	return None
}

func (s NodeSettings) checkWhileDeployed(notices *Notices, have Enrolled) {
	// A node without a claim owns nothing yet, so it removes nothing.
	kept := s.ResourceClass == have.ResourceClass || (s.ResourceClass == "" && have.Claim == "")
	if have.ResourceClass != "" && !s.isUnknown("resource_class") && !kept {
		notices.Fail("resource_class", "Invalid resource_class",
			"Node %s is deployed, and Ironic keeps its resource class %q until it is undeployed.", s.Label, have.ResourceClass)
	}
	if !have.Imported && s.Lifecycle.NeedsCleaning(have.Lifecycle.Cleaning()) {
		notices.Warn("RAID and BIOS settings of host "+s.Label+" must wait",
			"The host is deployed and stays as it is. The first plan after it is undeployed will show the cleaning that applies them.")
	}
}

// UndeploysOnDestroy reports whether the node holds a deployment that no resource has in its state.
func (e Enrolled) UndeploysOnDestroy() bool {
	return e.OnDestroy == NodeDelete && !e.Taken && e.Lost == "" && e.State.Deployed() && e.UnfinishedDeployment != ""
}

// DestroyNode is for a node that leaves the configuration, or is replaced.
func (p Policy) DestroyNode(have Enrolled) (notices Notices) {
	switch {
	case have.OnDestroy == NodeForget || have.Taken:
	case have.Lost != "":
		notices.Warn("Node "+have.Label+" is only removed from state", "Ironic no longer knows it.")
	case have.UndeploysOnDestroy():
		p.announce(&notices, None, wipe{
			host: have.Label, fate: "undeployed", cost: undeployCost(have.SkipsCleaning),
			cause: "its node is destroyed, and holds a deployment that an earlier apply left unfinished",
		})
	case have.State == ironic.CleanFailed:
		notices.Warn("Host "+have.Label+" has not been erased", "Its last cleaning failed, and destroying its node does not try again. Data may remain on its disks.")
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
