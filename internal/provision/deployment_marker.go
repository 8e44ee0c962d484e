package provision

import (
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

type phase string

const (
	phaseDeploying  phase = "deploying"
	phaseRebuilding phase = "rebuilding"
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
	return m != nil && m.Phase == phaseRebuilding && m.Since != node.StateChangedAt
}

// Occupancy says what a node's marker knows of the system on it.
type Occupancy struct {
	Claim string
	// UnfinishedRebuild is set if no run saw the last rebuild succeed.
	UnfinishedRebuild bool
}

// OccupancyOf reads a node's deployment marker.
func OccupancyOf(node *ironic.Node) (Occupancy, error) {
	marker, err := deploymentMarkerOf(node)
	failed := marker != nil && marker.Phase == phaseRebuilding && node.State == ironic.DeployFailed
	return Occupancy{Claim: marker.claim(), UnfinishedRebuild: failed || marker.rebuildBegan(node)}, err
}
