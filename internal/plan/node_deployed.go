package plan

import (
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// This file says what a change to a node means for the system that runs on it.

func (s NodeSettings) checkWhileDeployed(notices *Notices, have Enrolled, progress Progress) {
	// A node without a claim owns nothing yet, so it removes nothing.
	kept := s.ResourceClass == have.ResourceClass || (s.ResourceClass == "" && have.Claim == "")
	if have.ResourceClass != "" && !s.isUnknown("resource_class") && !kept {
		notices.Fail("resource_class", "Invalid resource_class",
			"Node %s is deployed, and Ironic keeps its resource class %q until it is undeployed.", s.Label, have.ResourceClass)
	}
	if have.Taken {
		return
	}
	s.announceService(notices, progress)
	if s.SecureBoot && progress.LacksSecureBoot {
		notices.Warn("Host "+s.Label+" runs without secure boot", "Ironic turns it on when it deploys, and no reimage is planned for this. The host's next deploy will have it.")
	}
	if !have.Imported && s.isUnknown("target_power_state") {
		notices.Warn("Host "+s.Label+" may be rebooted or powered off", "This is because target_power_state is not known until apply.")
	} else if !have.Imported && s.PowerTarget != "" && s.PowerTarget != have.PowerTarget {
		announceOutage(notices, s.Label, s.PowerTarget, fmt.Sprintf("target_power_state becomes %q", s.PowerTarget))
	}
}

// announceService accounts for all hardware that a deployed host lacks: it is serviced, or it waits.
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

// BesideService is for a deployment whose node the same plan services.
func (u Update) BesideService(method Method) (notices Notices) {
	switch host := u.Have.Label(); {
	case !u.NodePlan.Serviced:
	case method == ByReplacement:
		notices.Warn("Hardware settings of host "+host+" wait for the next apply", "Its deployment is replaced, so there is no running system to service in this one.")
	case u.Want.rolls() && u.Have.Membership == "":
		notices.Fail("rollout", "Host "+host+" would be serviced before it joins its group",
			"Terraform updates the node first, so it would take no turn. Apply rollout on its own first, and then the node's change.")
	}
	return notices
}
