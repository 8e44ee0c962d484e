package provision

import "github.com/metalseed/terraform-provider-ironic/internal/ironic"

// Claimed is a node together with the claim to keep in the resource's state.
type Claimed struct {
	Node  *ironic.Node
	Claim string
	// TakenOver says that a create found the host already running its content, and took it over from the resource that
	// deployed it.
	TakenOver bool
}
