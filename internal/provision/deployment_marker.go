package provision

import (
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

type phase string

const (
	phaseDeploying  phase = "deploying"
	phaseRebuilding phase = "rebuilding"
	phaseReimaging  phase = "reimaging"
	phaseDone       phase = "done"
)

// deploymentMarker is kept in a node's instance_info, which Ironic empties on
// undeploy: the marker lives exactly as long as the system that it describes.
type deploymentMarker struct {
	markerHeader
	Phase phase `json:"phase"`
	// Keys are the keys of instance_info that the configuration set.
	Keys []string `json:"keys,omitempty"`
	// Since is the node's provision_updated_at from before the verb was sent.
	Since string `json:"since,omitempty"`
	// Instance is the instance_uuid, if the provider set it.
	Instance string `json:"instance,omitempty"`
	// Drive says that the verb carries a config drive, which Ironic stores once it accepts the verb.
	Drive bool `json:"drive,omitempty"`
	// Unsent is set on a rebuild that was only staged, before other work changes provision_updated_at.
	Unsent bool `json:"unsent,omitempty"`
	// FinishedAt is also the resource's deployed_at, so state from before a rebuild can be told.
	FinishedAt string `json:"finished_at,omitempty"`
	// NotReady says that a first deploy has given up waiting for its check, so other content may take its place.
	NotReady bool `json:"not_ready,omitempty"`
	// Undeploying is set just before the owner undeploys, so that no other resource takes the host over then.
	Undeploying bool `json:"undeploying,omitempty"`
}

func deploymentMarkerOf(node *ironic.Node) (*deploymentMarker, error) {
	marker, err := readMarker[deploymentMarker](node.InstanceInfo())
	if err != nil {
		return nil, fmt.Errorf("node %s: %w", node.Label(), err)
	}
	return marker, nil
}

// claim is empty for a host that the provider did not deploy, as it is in the
// state of an imported or upgraded deployment. So equal claims mean "ours".
func (m *deploymentMarker) claim() string {
	if m == nil {
		return ""
	}
	return m.Claim
}

// rebuildBegan tells a rebuild that Ironic accepted from one that was only staged.
func (m *deploymentMarker) rebuildBegan(node *ironic.Node) bool {
	return m != nil && m.Phase == phaseRebuilding && !m.Unsent && m.Since != node.StateChangedAt &&
		(!m.Drive || node.InstanceInfo()["configdrive"] != nil)
}
