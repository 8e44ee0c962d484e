package plan

import (
	"cmp"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// OnChange says what a change of content does. Unset is ChangeRebuild.
type OnChange string

// The values of on_change.
const (
	ChangeReplace OnChange = "replace"
	ChangeReimage OnChange = "reimage"
	ChangeRebuild OnChange = "rebuild"
	ChangeIgnore  OnChange = "ignore"
)

// Settings is what a deployment's configuration or state says.
type Settings struct {
	Content
	// Node is node_uuid as written, a UUID or a name. It is empty while unknown.
	Node string
	// Name is the deployment's own label.
	Name string
	// WriteOnly says that the user data is user_data_wo. Version is user_data_wo_version.
	WriteOnly bool
	Version   string
	OnChange  OnChange
	// Forgets says that on_destroy is "forget".
	Forgets, Protected bool
	Rollout            rollout.Settings
	VIFs               []string
	// Unknown lists the arguments that are not fully known yet.
	Unknown []string
}

func (s Settings) isUnknown(attribute string) bool { return slices.Contains(s.Unknown, attribute) }

// hasGroup reports whether the host is, or may prove to be, in a named group.
func (s Settings) hasGroup() bool { return s.Rollout.Group != "" || s.isUnknown("rollout") }

// hasContent reports whether the content is known, and is what a digest stands for.
func (s Settings) hasContent(nodeUUID, digest string) bool {
	return s.contentKnown() && s.HasDigest(nodeUUID, digest)
}

func (s Settings) contentKnown() bool {
	return !slices.ContainsFunc([]string{"instance_info", "deploy_steps", "metadata", "network_data", "vendor_data",
		"user_data", "user_data_url", "user_data_wo", "user_data_wo_version"}, s.isUnknown)
}

// Deployed is a deployment in state.
type Deployed struct {
	Settings
	Notes
	UUID, NodeName, Claim string
	// DeployedAt is the attribute deployed_at.
	DeployedAt string
}

// Label names the host for people.
func (d Deployed) Label() string { return cmp.Or(d.NodeName, d.UUID) }

// Key tells apart two resources on one node.
func (d Deployed) Key() string { return d.UUID + "/" + d.Claim }

// Notes is a deployment's private state. Terraform stores it, so every later release must be able to read it.
type Notes struct {
	// Imported is set from an import until the first update.
	Imported bool `json:"imported,omitempty"`
	// WriteOnlyUserData is a UserDataFingerprint, if user_data_wo is in use.
	WriteOnlyUserData string `json:"write_only_user_data,omitempty"`
	// DigestBeforeIgnore is the digest of what the host runs. It is set once on_change = "ignore" has put
	// other content into state.
	DigestBeforeIgnore string `json:"digest_before_ignore,omitempty"`
	Observation
}

// Observation is what the last refresh or apply saw of a deployment's host.
type Observation struct {
	State ironic.State `json:"state,omitempty"`
	// SeenAt is the node's provision_updated_at, if nothing was running.
	SeenAt        string               `json:"seen_at,omitempty"`
	BMC           hardware.BMCLocation `json:"bmc,omitzero"`
	SkipsCleaning bool                 `json:"skips_cleaning,omitempty"`
	// MarkerDigest and FinishedAt are from the marker of a finished deployment.
	MarkerDigest string `json:"marker_digest,omitempty"`
	FinishedAt   string `json:"finished_at,omitempty"`

	// Taken is set if the host now runs a system with another claim.
	Taken bool `json:"taken,omitempty"`
	// UnfinishedRebuild and UnfinishedReimage are set if no run saw that work succeed.
	UnfinishedRebuild bool `json:"unfinished_rebuild,omitempty"`
	UnfinishedReimage bool `json:"unfinished_reimage,omitempty"`
	// UnreadyDigest is the digest of the content that an unfinished rebuild or reimage has written, if all that is left is
	// to see the host ready.
	UnreadyDigest string `json:"unready_digest,omitempty"`
	// Membership is marker.Membership.Text of the node's rollout marker, and Group is the group that it names.
	Membership string `json:"membership,omitempty"`
	Group      string `json:"group,omitempty"`
	// UnfinishedTurn is the reason of a turn whose ready and rollout.after are still to run.
	UnfinishedTurn marker.Reason `json:"unfinished_turn,omitempty"`
	// HandedOn is set if the destroy half of a replacement has marked the host, and this state still holds the deployment.
	HandedOn bool `json:"handed_on,omitempty"`
	// PoweredOff and Allocated describe the node.
	PoweredOff bool `json:"powered_off,omitempty"`
	Allocated  bool `json:"allocated,omitempty"`
	// TearingDown is set from an undeploy until its cleaning, and any rollout.after, have succeeded.
	TearingDown bool `json:"tearing_down,omitempty"`
	// Lost is set while Ironic does not know that the host runs.
	Lost Loss `json:"lost,omitempty"`
}

// Outdated reports whether the host has been rebuilt since this state was written.
func (d Deployed) Outdated() bool {
	return !d.Taken && d.FinishedAt != "" && d.DeployedAt != "" && d.FinishedAt != d.DeployedAt
}

// Runs reports whether the host may be serving, so that taking it down costs something.
func (d Deployed) Runs() bool {
	return !d.Taken && !d.TearingDown && d.Lost == "" && d.State != ironic.DeployFailed
}

// serves reports whether taking the host down would take it out of service.
func (d Deployed) serves() bool {
	return d.Runs() && d.State == ironic.Active && !d.PoweredOff && d.UnreadyDigest == ""
}

// HostDigest is the digest of the content that the host has. Under on_change = "ignore", that may differ from the
// content in state.
func (d Deployed) HostDigest() string {
	if known := cmp.Or(d.MarkerDigest, d.DigestBeforeIgnore); known != "" {
		return known
	}
	return d.Digest(d.UUID)
}

// IsNewerThan reports whether state holds a deploy that is later than all that Ironic knows of the node, as after its
// database was restored from a backup.
func (d Deployed) IsNewerThan(node *ironic.Node) bool {
	mark, _ := marker.OfDeployment(node) // A damaged one is reported where it is needed.
	return IsOlder(node, d.DeployedAt) && (mark == nil || mark.FinishedAt != d.DeployedAt)
}

// Target returns the machine, and the system on it, that the last refresh saw.
func (d Deployed) Target() Target { return Target{Node: d.UUID, BMC: d.BMC, SeenAt: d.SeenAt} }

// Method is how an update is carried out.
type Method string

// The methods.
const (
	// ByRecording touches no disk.
	ByRecording Method = "record"
	// ByCatchingUp records a rebuild that finished, but that its run could not save.
	ByCatchingUp Method = "catch up"
	// ByFinishing finishes a rebuild or a reimage whose host has yet to be seen ready.
	ByFinishing Method = "await ready"
	// ByRecovering tells an Ironic that has lost the host what it runs.
	ByRecovering Method = "recover"
	ByRebuild    Method = "rebuild"
	// ByReimage undeploys and deploys in one update, and ByMove does so on two hosts.
	ByReimage Method = "reimage"
	ByMove    Method = "move"
	// ByReplacement is a destroy and a create, which Terraform orders.
	ByReplacement Method = "replace"
)

// Decision is what a plan says about one resource.
type Decision struct {
	Action DiskAction
	Method Method
	// Adjusts says that an update is needed even if no argument has changed: to store a membership, to take back a host that
	// was handed on, or for a turn that writes no disk.
	Adjusts bool
	// Downtime is why a running host goes down with its disks untouched, if it does.
	Downtime marker.Reason
	// HandOn is set for a replacement whose destroy half only marks the host.
	HandOn marker.HandOn
	// Forcing lists the attributes that force ByReplacement.
	Forcing []string
	// Takeover, if set, says that a create finds its system running already.
	Takeover string
	Notices  Notices
}

// IsGone reports whether a deployment whose node was just read leaves state. One
// that is being undeployed stays until its disks are cleaned, so that a destroy can try again.
func (p Policy) IsGone(have Deployed) bool {
	switch {
	case have.Lost != "":
		return p.OnLostHost == LostRedeploy && !have.State.Deployed()
	case have.TearingDown:
		return have.Taken || have.Forgets
	default:
		return !have.State.Deployed()
	}
}

var rescued = map[ironic.State]bool{ironic.Rescuing: true, ironic.RescueWait: true, ironic.Rescue: true, ironic.RescueFailed: true, ironic.UnrescueFailed: true}

// AfterRefresh returns the warnings about a host that differs from its state.
// differing lists the keys of instance_info for which Ironic holds other values.
func AfterRefresh(have Deployed, lastError string, differing []string) (notices Notices) {
	const advice = "No reimage is planned for this. To deploy the configuration again, apply with -replace."
	host := "Host " + have.Label()
	switch {
	case have.Taken:
		notices.Warn(host+" runs another deployment", "This resource will neither rebuild nor undeploy it: %s.", TakenOver)
	case have.TearingDown && lastError != "":
		notices.Warn(host+" has not been cleaned", "The cleaning after its undeploy failed. Ironic's last_error: %s", lastError)
	case rescued[have.State] && have.Lost == "":
		notices.Warn(host+` is "`+string(have.State)+`"`, "It does not run its own system, and no plan changes that. To bring it back, use the action ironic_unrescue, or \"baremetal node unrescue\".")
	case have.State == ironic.ServiceFailed && have.Lost == "":
		notices.Warn(host+` is "`+string(have.State)+`"`, "It is still deployed, but may be down until a servicing succeeds. Ironic's last_error: %s", lastError)
	case have.UnfinishedRebuild || have.UnfinishedReimage || have.TearingDown || have.Lost != "":
	case have.State == ironic.DeployFailed || have.State == ironic.TeardownFailed:
		notices.Warn(host+` is "`+string(have.State)+`"`, "Ironic's last_error: %s\n\n"+advice, lastError)
	case len(differing) > 0 && have.OnChange != ChangeIgnore && !have.Outdated():
		notices.Warn("Ironic holds other image settings for host "+have.Label(),
			"These keys of instance_info differ: %s. Ironic rewrites some itself, such as after a redirect. "+advice, listed(differing, "and"))
	}
	return notices
}

// TakenOver says why a claim no longer matches.
const TakenOver = "another resource, configuration or person has taken it over since this resource was created"
