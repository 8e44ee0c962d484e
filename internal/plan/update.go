package plan

import (
	"cmp"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Relation says whether node_uuid still means the deployment's node.
type Relation int

// The relations.
const (
	SameNode Relation = iota
	OtherNode
	UnknownNode
)

// Update is a deployment that is both in state and in the configuration.
type Update struct {
	Have Deployed
	Want Settings
	Node Relation
	// Destination is the other node, if node_uuid names one.
	Destination Site
	// Held has the keys of instance_info that the host already has although state lacks them. Adding such a key to the
	// configuration is no change.
	Held ironic.Document
	// Refreshed is false under -refresh=false, and when Terraform plans again
	// during apply. By then an update may no longer turn into a replacement.
	Refreshed bool
	// JustImported says that this very plan imports the deployment.
	JustImported bool
	// NodePlan is what the same plan does to the deployment's node.
	NodePlan NodePlan
}

// NodePlan is what a plan does to a node that is in state.
type NodePlan struct {
	// Replaced says that node_uuid is unknown because the node, or its allocation, is replaced.
	Replaced bool
	// Destroyed is false for a node that the plan has not come to yet. RefuseNodeInUse covers that one.
	Destroyed, Cleaned bool
	// KeptOff says that target_power_state is a power off, which this plan does not send again.
	KeptOff bool
	// Downtime is set if the node's update takes the host down. That work waits for the deployment's turn.
	Downtime marker.Reason
}

// CheckPower refuses to write a host that is meant to be off, since Ironic would leave it running.
func (n NodePlan) CheckPower(have Deployed) (notices Notices) {
	if n.KeptOff && have.PoweredOff && have.State == ironic.Active {
		notices.Fail("", "Host "+have.Label()+" is meant to be off",
			"Its node's target_power_state has powered it off, and writing it would leave it running. To write it, set on its node:\n\n"+
				"  target_power_state = \"power on\"\n\nTo leave it as it is, set on its deployment:\n\n  on_change = %q", ChangeIgnore)
	}
	return notices
}

// Update decides between an update that touches no disk, one that does, and a replacement.
func (p Policy) Update(u Update) Decision {
	decision := p.updateContent(u)
	have := u.Have
	if decision.Method == ByReplacement || decision.Method == ByRecovering || have.TearingDown || have.Taken {
		return decision
	}
	if decision.Action == Rebuild || decision.Action == Reimage {
		decision.Notices = append(decision.Notices, u.NodePlan.CheckPower(have)...)
	}
	decision.Downtime = u.NodePlan.Downtime
	lost := DroppedVIFs(have.VIFs, u.Want.VIFs)
	switch {
	case len(lost) == 0 || !have.Runs() || decision.Downtime == marker.ToService:
	case u.Want.isUnknown("vifs") || decision.Downtime == UndecidedDowntime:
		decision.Downtime = UndecidedDowntime
	default:
		decision.Downtime = marker.ToService
	}
	if len(lost) > 0 && !u.Want.isUnknown("vifs") && have.Runs() {
		decision.Notices.Warn("Host "+have.Label()+" loses a network", "This plan detaches %s from the running host, in its turn.", listed(lost, "and"))
	}
	if decision.Method.KeepsSystem() && have.UnfinishedTurn != "" {
		decision.Notices.Warn("Host "+have.Label()+" has not finished its last turn", "Apply waits for its ready, and then runs its rollout.after.")
	}
	if decision.Method.KeepsSystem() && (decision.Downtime != "" || have.UnfinishedTurn != "" || have.HandedOn || u.Joins()) {
		decision.Adjusts = true
	}
	return decision
}

func (p Policy) updateContent(u Update) Decision {
	have := u.Have
	u.Want.Content = u.Want.Following(have.Content)
	decision := Decision{Action: None, Method: ByRecording}
	content, node := u.contentChanges(), u.nodeChange()
	switch {
	case have.Lost != "":
		return p.recover(u, slices.Concat(node, content))
	case have.TearingDown && u.Want.Forgets:
		return decision
	case have.TearingDown:
		return p.replace(u, causes{hidden("it is being undeployed")})
	case have.Imported && len(node) > 0 && !node.anyUnsure():
		decision.Notices.Fail("node_uuid", "Imported deployment is on another node",
			"Host %s was imported, but %s. An import never reimages: import the node too, or correct node_uuid. "+
				"If you do mean to reimage it, first apply a harmless change to the deployment, such as a timeout.", have.Label(), node)
		return decision
	case have.Outdated() && len(node) == 0 && u.Want.hasContent(have.UUID, have.MarkerDigest):
		return Decision{Action: None, Method: ByCatchingUp}
	case len(node) == 0 && u.Want.hasContent(have.UUID, have.UnreadyDigest):
		decision.Method = ByFinishing
		decision.Notices.Warn("Host "+have.Label()+" has not been seen ready", "It has its new system. Apply waits for it, and does not image it again.")
		return decision
	case u.Want.OnChange == ChangeIgnore:
		if len(content) > 0 && !node.anyCertain() {
			decision.Notices.Warn("Host "+have.Label()+" is not reimaged",
				"It keeps what it runs, although %s, because on_change is %q. The change is planned once that is removed.", content, ChangeIgnore)
		}
		content = nil
	case have.Imported:
		content, node = u.afterImport(&decision.Notices, content), nil
	case have.UnfinishedRebuild:
		content = append(content, hidden("its last rebuild did not finish"))
	case have.UnfinishedReimage:
		content = append(content, hidden("its last reimage did not finish"))
	}

	if u.Want.isUnknown("on_change") || (have.UnreadyDigest != "" && (!u.Want.contentKnown() || node.anyUnsure())) {
		for i := range content {
			content[i].unsure = true // It may prove to be ignored, or to be what the host has by now.
		}
	}

	if len(node)+len(content) > 0 {
		wipe := p.rewrite(u, node, content)
		wipe.Notices = append(decision.Notices, wipe.Notices...)
		return wipe
	}
	if have.wasSentPacked(u.Want.Content) {
		decision.Notices.Warn("Host "+have.Label()+" has not read its user data",
			"An earlier release sent it in base64, which cloud-init, Ignition and Talos do not read. No rebuild is planned for this. "+
				"The host gets it unpacked with its next change of content, or when user_data is given as plain text.")
	}
	if have.Outdated() {
		decision.Notices.Warn("State is older than host "+have.Label(), outdatedAdvice)
	}
	return decision
}

// contentChanges compares the configuration with state. Under on_change = "ignore", state may hold content that the host
// never got, so it then compares with the digest of what the host has.
func (u Update) contentChanges() causes {
	have, changes := u.Have, contentChanges(u.Have, u.Want, u.Held)
	onHost := cmp.Or(have.MarkerDigest, have.DigestBeforeIgnore)
	switch {
	case have.OnChange != ChangeIgnore || onHost == "" || have.Outdated():
		return changes
	case u.Want.hasContent(have.UUID, onHost):
		return nil
	case len(changes) > 0:
		return changes
	default:
		owed := hidden("its content is not what the host was given")
		owed.unsure = !u.Want.contentKnown()
		return causes{owed}
	}
}

// Joins reports whether the update may have to write or remove the node's membership of a named group. The first update
// after an import does not remove a membership just because the configuration names no group.
func (u Update) Joins() bool {
	have, want := u.Have, u.Want
	if have.Taken || (have.Imported && !want.hasGroup()) {
		return false
	}
	return have.Membership != want.Rollout.PlainMembership().Text() || want.isUnknown("rollout") || (want.hasGroup() && want.isUnknown("ready"))
}

func (u Update) nodeChange() causes {
	switch {
	case u.NodePlan.Replaced:
		return causes{hidden("its node or allocation is replaced")}
	case u.Node == OtherNode:
		return causes{changed("node_uuid")}
	case u.Node == UnknownNode && u.Want.Node != "":
		return causes{{attribute: "node_uuid", text: "no node is called " + u.Want.Node + " yet", unsure: true}}
	case u.Node == UnknownNode:
		return causes{notKnown("node_uuid")}
	default:
		return nil
	}
}

// afterImport is for the first update after an import. Content that the import could not read is assumed to be what the
// host has. It returns the differences that still call for writing the host.
func (u Update) afterImport(notices *Notices, content causes) causes {
	host, read := u.Have.Label(), readChanges(u.Have, u.Want)
	onlyTheImage := !slices.ContainsFunc(content, func(cause cause) bool { return cause.attribute != "instance_info" })
	switch {
	case len(content) == 0 || (u.Want.contentKnown() && u.Want.HasDigest(u.Have.UUID, u.Have.MarkerDigest)):
	case onlyTheImage && !u.JustImported && (len(read) > 0 || content.anyUnsure()):
		return content
	case len(read) == 0:
		notices.Warn("Host "+host+" is not reimaged",
			"It was imported, and Ironic cannot show all that it was deployed with. So this first update only records the configuration, "+
				"although %s. Later changes will be written to the host. To reimage it now, apply with -replace.", content)
	default:
		notices.Fail("instance_info", "Imported host "+host+" runs another image",
			"An import never writes a disk, but %s. Apply once with the instance_info that the host has, or with on_change = %q. A later change will then be written to it.",
			read, ChangeIgnore)
	}
	return nil
}
