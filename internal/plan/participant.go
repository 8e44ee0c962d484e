package plan

import (
	"cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Participant is one host's part in a plan.
type Participant struct {
	// Key is the node's UUID, or "" if that is not known. Terraform plans a replacement twice, and Key keeps the host from
	// being counted twice. Host is its name in messages.
	Key, Host string
	Rollout   rollout.Settings
	// Unknown says that ready or rollout is not known until apply.
	Unknown bool
	// GoesDown says that the host serves now, and that the plan is sure to take it down. HasTurn says that apply may work on
	// the host, which is also true of one that is down already.
	GoesDown, HasTurn bool
	// StaysDown says that the host is powered off or rescued, and so does not come back. Leaves says that Terraform
	// undeploys the host before it deploys any other.
	StaysDown, Leaves bool
	// Outside says that a node or an action takes the host down, so only the settings in its marker are known. HasCheck then
	// says that its deployment has ready, even if the marker does not hold all of it.
	Outside, HasCheck, SkipHooks bool
}

// Participation describes what a decision means for a deployment's host.
func (d Decision) Participation(have Deployed, want Settings) Participant {
	writes := d.Action == Rebuild || d.Action == Reimage
	outage := d.Downtime != "" && d.Downtime != UndecidedDowntime
	return Participant{
		Key: have.UUID, Host: have.Label(), Rollout: want.Rollout, Unknown: want.isUnknown("ready") || want.isUnknown("rollout"),
		GoesDown: have.serves() && (writes || outage), StaysDown: d.Downtime.LeavesDown(),
		HasTurn: d.Action != None || !d.Method.KeepsSystem() || d.Downtime != "" || have.UnfinishedTurn != "",
	}
}

// Participation describes what a create means for the host that it reimages, or that it leaves.
func (c Create) Participation(d Decision, nodeWork marker.Reason) Participant {
	site := c.Site
	have := Deployed{UUID: site.UUID, NodeName: cmp.Or(site.Label, c.Want.Name, "a new host")}
	if site.Runs && site.HandedOn != "" && site.Stage == marker.Complete {
		have.State = ironic.Active
	}
	old := cmp.Or(c.Leaves, c.Replaces)
	if old != nil {
		have = *old
	}
	d.Downtime, d.Method = nodeWork, ByReplacement
	participant := d.Participation(have, c.Want)
	if old != nil && d.HandOn == "" && old.IsUndeployedOnDestroy() {
		participant.GoesDown, participant.StaysDown, participant.Leaves = old.serves(), false, true
	}
	participant.HasTurn = old != nil || site.HandedOn != "" || site.Rollout.Turn != ""
	return participant
}

// OutsideParticipation describes a host that its node, or an action, takes down.
func OutsideParticipation(uuid, host string, stored marker.Membership, reason marker.Reason, skipHooks bool) Participant {
	return Participant{
		Key: uuid, Host: host, Rollout: rollout.StoredSettings(stored), GoesDown: true, HasTurn: true, StaysDown: reason.LeavesDown(),
		Outside: true, HasCheck: stored.HasCheck(), SkipHooks: skipHooks,
	}
}

func (p Participant) lacksCheck() bool {
	return !p.Rollout.Ready.IsSet() && !p.HasCheck && !p.Unknown && !p.SkipHooks
}
