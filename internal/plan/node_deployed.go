package plan

import (
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// This file says what a change to a node means for the system that runs on it.

func (s NodeSettings) checkWhileDeployed(decision *NodeDecision, have Enrolled) {
	notices, progress := &decision.Notices, decision.Progress
	// A node without a claim owns nothing yet, so it removes nothing.
	kept := s.ResourceClass == have.ResourceClass || (s.ResourceClass == "" && have.Claim == "")
	if have.ResourceClass != "" && !s.isUnknown("resource_class") && !kept {
		notices.Fail("resource_class", "Invalid resource_class",
			"Node %s is deployed, and Ironic keeps its resource class %q until it is undeployed.", s.Label, have.ResourceClass)
	}
	if have.Taken {
		return
	}
	if s.Machine.BMC.Differs(have.Machine.BMC) && len(s.Machine.Without(have.Machine).MACs) == 0 {
		notices.Warn("Host "+s.Label+" gets another BMC",
			"Its BMC changes from %s to %s, and it gets no new MAC address. Check the address: if it is another server's, Ironic will control that server in the place of this one.",
			have.Machine.BMC, s.Machine.BMC)
	}
	s.announceService(notices, progress)
	if s.SecureBoot && progress.LacksSecureBoot {
		notices.Warn("Host "+s.Label+" runs without secure boot", "Ironic turns it on when it deploys, and no reimage is planned for this. The host's next deploy will have it.")
	}
	if !have.Imported && s.isUnknown("target_power_state") {
		notices.Warn("Host "+s.Label+" may be rebooted or powered off", "This is because target_power_state is not known until apply.")
	} else if decision.Power != "" {
		announceOutage(notices, s.Label, decision.Power, fmt.Sprintf("target_power_state becomes %q", decision.Power))
	}
	decision.Downtime = s.downtime(*decision, have)
	decision.Defers = decision.Downtime != "" && progress.HasDeployment && !s.SkipHooks
	if progress.HandedOn {
		notices.Warn("Host "+s.Label+" was handed on by a replacement that did not finish",
			"It still runs its old system. If this plan creates its ironic_deployment, that goes on from there. "+
				"To keep the host as it is, first run \"terraform import ADDRESS %s\", with that deployment's address.", s.Label)
	}
}

func (s NodeSettings) downtime(decision NodeDecision, have Enrolled) marker.Reason {
	progress := decision.Progress
	switch _, most := s.bounds(); {
	case decision.Work.Service && !s.isUnknown("bios_settings", "firmware"):
		return marker.ToService
	case most.Remaining(progress).Service, progress.State == ironic.Active && !have.Imported && s.isUnknown("target_power_state"):
		return UndecidedDowntime
	case progress.State == ironic.Active:
		return ReasonOf(decision.Power)
	default:
		return ""
	}
}

// announceService warns of the hardware settings that a deployed host lacks: those that servicing will apply, and those
// that must wait.
func (s NodeSettings) announceService(notices *Notices, progress Progress) {
	waiting := s.Lifecycle.Wanted().Lacking(progress)
	switch _, most := s.bounds(); {
	case s.Lifecycle.Remaining(progress).Service:
		announceOutage(notices, s.Label, ironic.VerbService, "servicing applies "+describeWork(waiting.WithoutRAID(), progress))
		waiting = Hardware{RAID: waiting.RAID}
	case most.Remaining(progress).Service && s.isUnknown("bios_settings", "firmware", "service_when_deployed"):
		notices.Warn("Host "+s.Label+" may be rebooted", "This is because %s is not known until apply, and may call for servicing.", listed(s.Unknown, "and"))
	}
	if waiting.IsEmpty() {
		return
	}
	advice := "The first plan after it is undeployed will show the cleaning that does; a reimage alone does not."
	switch {
	case waiting.WithoutRAID().IsEmpty():
	case s.Lifecycle.ServiceWhenDeployed:
		advice = "BIOS settings and firmware are applied by the first apply that finds it active, with its deployment finished."
	default:
		advice += " For BIOS settings and firmware, service_when_deployed = true does it with a reboot instead."
	}
	notices.Warn("Hardware settings of host "+s.Label+" must wait",
		"The host is deployed and stays as it is, so this plan does not apply %s. %s", describeWork(waiting, progress), advice)
}

// outages gives what a verb that leaves the disks alone does to a running host.
var outages = map[ironic.Verb]string{
	ironic.VerbService: "rebooted", ironic.VerbReboot: "rebooted", ironic.VerbSoftReboot: "rebooted", ironic.VerbUnrescue: "rebooted",
	ironic.VerbPowerOff: "powered off", ironic.VerbSoftPowerOff: "powered off", ironic.VerbRescue: "rebooted into the rescue system",
}

func announceOutage(notices *Notices, host string, verb ironic.Verb, cause string) {
	if outcome := outages[verb]; outcome != "" {
		notices.Warn("Host "+host+" will be "+outcome, "This is because %s. Its disks stay as they are.", cause)
	}
}

// TakesHostDown reports whether the update is sure to take down a host that may be serving.
func (d NodeDecision) TakesHostDown() bool {
	return d.Downtime != "" && d.Downtime != UndecidedDowntime && d.Progress.State == ironic.Active && !d.Progress.PoweredOff
}
