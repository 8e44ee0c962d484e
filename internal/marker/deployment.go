package marker

import "github.com/metalseed/terraform-provider-ironic/internal/ironic"

// DeploymentPath is where a JSON patch finds a node's Deployment.
const DeploymentPath = "/instance_info/" + Key

// Phase is the work that a deployment's marker was written for.
type Phase string

// The phases. Only Finished says that a run saw the work succeed.
const (
	Deploying  Phase = "deploying"
	Rebuilding Phase = "rebuilding"
	Reimaging  Phase = "reimaging"
	Finished   Phase = "done"
)

// Deployment is kept in a node's instance_info. Ironic empties that field on
// undeploy, so the marker lives exactly as long as the system that it describes.
type Deployment struct {
	Header
	Phase Phase `json:"phase"`
	// Keys are the keys of instance_info that the configuration set.
	Keys []string `json:"keys,omitempty"`
	// Since is the node's provision_updated_at from before the verb was sent.
	Since string `json:"since,omitempty"`
	// Instance is the instance_uuid, if the provider set it.
	Instance string `json:"instance,omitempty"`
	// Drive says that the verb carries a config drive, which Ironic stores once it accepts the verb.
	Drive bool `json:"drive,omitempty"`
	// Unsent marks a rebuild that was prepared and never sent. It is set before other
	// work changes provision_updated_at, after which Since could no longer tell.
	Unsent bool `json:"unsent,omitempty"`
	// FinishedAt is also the resource's deployed_at. A state with another value is from another deploy.
	FinishedAt string `json:"finished_at,omitempty"`
	// NotReady says that a first deploy has given up waiting for its check, or that its rollout.after failed, so
	// other content may take its place.
	NotReady bool `json:"not_ready,omitempty"`
	// Undeploying is set just before the owner undeploys, so that no other resource takes the host over then.
	Undeploying bool `json:"undeploying,omitempty"`
	// HandedOn is set by the destroy half of a replacement, which leaves the host running for the create half.
	HandedOn HandOn `json:"handed_on,omitempty"`
}

// HandOn says what the next create on a host that was handed on must do.
type HandOn string

// The kinds of hand-on.
const (
	// ReimageIfChanged is for a replacement because of other content. A create with the host's present content takes it back untouched.
	ReimageIfChanged HandOn = "if_changed"
	// ReimageAlways is for a replacement that was asked for with the same content, as by a taint.
	ReimageAlways HandOn = "always"
)

// Reimages reports whether a create reimages the host. sameContent says that it wants what the host has.
func (h HandOn) Reimages(sameContent bool) bool {
	return h == ReimageAlways || (h == ReimageIfChanged && !sameContent)
}

// OfDeployment returns nil if the node has no deployment's marker.
func OfDeployment(node *ironic.Node) (*Deployment, error) {
	return read[Deployment](node.InstanceInfo(), "node "+node.Label())
}

// Owner returns the claim, or "" if there is no marker. The state of an imported deployment has no claim either, so a
// resource owns the deployment whenever its claim equals Owner.
func (d *Deployment) Owner() string {
	if d == nil {
		return ""
	}
	return d.Claim
}

// HeldBy reports whether the resource with this claim may undeploy the node. A
// teardown erases the marker just before its end, even if it fails.
func (d *Deployment) HeldBy(claim string, node *ironic.Node) bool {
	return d.Owner() == claim || (d == nil && (!node.State.Deployed() || node.State == ironic.TeardownFailed))
}
