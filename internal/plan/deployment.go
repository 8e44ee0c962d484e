package plan

import (
	"cmp"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// OnChange says what a change of content does. Unset is ChangeReplace, unless a value is unknown or there is a rollout.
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
	// Group and Budget are from rollout, and WantedMembership is what the node should hold of it.
	Group, Budget, WantedMembership string
	VIFs                            []string
	// HasCheck says that ready is set.
	HasCheck bool
	// Unknown lists the arguments that are not fully known yet.
	Unknown []string
}

func (s Settings) isUnknown(attribute string) bool { return slices.Contains(s.Unknown, attribute) }

// rolls reports whether the host may have to wait for a turn, which only an update in place can.
func (s Settings) rolls() bool { return s.Group != "" || s.isUnknown("rollout") }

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

// Notes is a deployment's private state: a stored format.
type Notes struct {
	// Imported is set from an import until the first update.
	Imported bool `json:"imported,omitempty"`
	// WriteOnlyUserData is a UserDataFingerprint, if user_data_wo is in use.
	WriteOnlyUserData string `json:"write_only_user_data,omitempty"`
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
	// UnreadyDigest stands for the content of such work that has only to become ready.
	UnreadyDigest string `json:"unready_digest,omitempty"`
	// Membership is what the node holds of a rollout group.
	Membership string `json:"membership,omitempty"`
	// TearingDown is set from an undeploy until its cleaning has succeeded.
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

// Target is the system that the last refresh saw.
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
	// ByJoining is ByRecording for a node that holds another membership than is configured.
	ByJoining Method = "join"
	// ByRecovering tells an Ironic that has lost the host what it runs.
	ByRecovering Method = "recover"
	ByRebuild    Method = "rebuild"
	// ByReimage undeploys and deploys in one update, and ByMove does so on two hosts.
	ByReimage Method = "reimage"
	ByMove    Method = "move"
	// ByReplacement is left to Terraform, as a destroy and a create.
	ByReplacement Method = "replace"
)

// Decision is what a plan says about one resource.
type Decision struct {
	Action DiskAction
	Method Method
	// Forcing lists the attributes that force ByReplacement.
	Forcing []string
	// Takeover, if set, says that a create finds its system running already.
	Takeover string
	Notices  Notices
}

// IsGone reports whether a deployment whose node was just read leaves state. One
// that is being undeployed stays until its disks are erased, so that a destroy can try again.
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
		notices.Warn(host+" has not been erased", "The cleaning after its undeploy failed. Ironic's last_error: %s", lastError)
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
