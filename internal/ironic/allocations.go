package ironic

const allocations = "allocations"

// AllocationState says how far the search for a node is.
type AllocationState string

// The states of an allocation.
const (
	Allocating       AllocationState = "allocating"
	AllocationActive AllocationState = "active"
	AllocationFailed AllocationState = "error"
)

// Allocation reserves a node of a resource class.
type Allocation struct {
	Record
	Name           string          `json:"name"`
	State          AllocationState `json:"state"`
	NodeUUID       string          `json:"node_uuid"`
	ResourceClass  string          `json:"resource_class"`
	CandidateNodes []string        `json:"candidate_nodes"`
	Traits         []string        `json:"traits"`
	LastError      string          `json:"last_error"`
}

// Allocations returns the API calls for allocations.
func (c *Client) Allocations() Collection[Allocation] {
	return Collection[Allocation]{client: c, name: allocations, patchVersion: versionAllocationPatch}
}
