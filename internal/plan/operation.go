package plan

import (
	"cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Operation is what an action asks of a host.
type Operation struct {
	Verb    ironic.Verb
	Steps   []hardware.Step
	Runbook string
	// Unknown says that the steps or the runbook are not known until apply.
	Unknown bool
	// SkipHooks is also set while skip_hooks is not known, since apply then judges it.
	SkipHooks bool
}

// DiskWriters names the steps that are not known to leave the disks alone.
func DiskWriters(steps []hardware.Step) string {
	var names []string
	for _, step := range steps {
		if step.MayWriteDisk() {
			names = append(names, step.String())
		}
	}
	return listed(names, "and")
}

// diskCause says why a servicing may write a disk, or is "". A runbook can be edited between plan and apply.
func (o Operation) diskCause() string {
	switch writers := DiskWriters(o.Steps); {
	case o.Unknown:
		return "its service steps are not known until apply"
	case o.Runbook != "":
		return "the steps of runbook " + o.Runbook + " are read during apply"
	case writers != "":
		return "servicing runs " + writers + ", which can write a disk"
	default:
		return ""
	}
}

// ProtectedFromSteps says why a protected host is not serviced. It completes "Cannot service: …".
func ProtectedFromSteps(steps []hardware.Step) string {
	return "it is protected, and " + DiskWriters(steps) + " can write a disk. If that is meant, first apply protected = false on its deployment"
}

// Operate returns what the plan of an action says. The site has no label while the node is not known.
func (p Policy) Operate(site Site, operation Operation) (notices Notices) {
	const cause = "an action asks for it"
	host := cmp.Or(site.Label, "that is chosen during apply")
	if site.Runs && ReasonOf(operation.Verb) != "" && site.Rollout.NeedsConfiguration() && !operation.SkipHooks {
		notices.Fail("", "Host "+host+" cannot go down without its hooks", "%s.", LacksHooks(site.Rollout.Membership))
	}
	if site.Protected && operation.Verb == ironic.VerbService && DiskWriters(operation.Steps) != "" {
		notices.Fail("steps", "Host "+host+" is protected", "It is not serviced, because %s.", ProtectedFromSteps(operation.Steps))
	}
	switch diskCause := operation.diskCause(); {
	case operation.Verb == ironic.VerbClean:
		p.announce(&notices, Clean, wipe{host: host, outcome: "cleaned", cause: cause, cost: losesAllDisks})
	case operation.Verb == ironic.VerbService && diskCause != "":
		notices.Warn("Host "+host+" will be rebooted", "This is because %s.", cause)
		p.announce(&notices, Clean, wipe{
			host: host, outcome: "serviced on its disks", cause: diskCause, cost: "Data on its disks may be lost.", unsure: operation.Unknown || operation.Runbook != "",
		})
	default:
		announceOutage(&notices, host, operation.Verb, cause)
	}
	return notices
}
