package marker

import (
	"cmp"
	"encoding/json"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Allocation is kept in an allocation's extra. It is stored as JSON text,
// because gophercloud's users cannot read an allocation with other values there.
type Allocation struct {
	Header
	// Unfinished is set until the create of an allocation without a name has
	// finished. An allocation with a name is found by that name.
	Unfinished bool `json:"unfinished,omitempty"`
}

// OfAllocation returns nil if the allocation has no marker.
func OfAllocation(allocation *ironic.Allocation) (*Allocation, error) {
	return read[Allocation](allocation.Extra(), "allocation "+cmp.Or(allocation.Name, allocation.UUID))
}

// AllocationNote is a copy of the allocation that Ironic deletes on undeploy. The node holds
// it until the allocation is made again, so that a run which is killed in between does not
// cost the allocation its host. Its fields have Ironic's own names.
type AllocationNote struct {
	UUID          string          `json:"uuid"`
	Name          string          `json:"name"`
	Owner         string          `json:"owner"`
	ResourceClass string          `json:"resource_class"`
	Traits        []string        `json:"traits"`
	Extra         ironic.Document `json:"extra"`
	// Marker is the one in Extra.
	Marker Allocation `json:"-"`
}

// AllocationNoteOf returns nil if the node has no note that can be read.
func AllocationNoteOf(node *ironic.Node) *AllocationNote {
	var note AllocationNote
	if json.Unmarshal([]byte(node.Extra().Text(AllocationNoteKey)), &note) != nil {
		return nil
	}
	marker, _ := read[Allocation](note.Extra, "")
	if marker == nil {
		return nil
	}
	note.Marker = *marker
	return &note
}
