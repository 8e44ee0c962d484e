package fakeironic

import (
	"net/http"
	"slices"
	"strings"
)

func (a *allocation) admits(n *node) bool {
	return (a.ResourceClass == "" || a.ResourceClass == n.ResourceClass) &&
		(len(a.CandidateNodes) == 0 || slices.Contains(a.CandidateNodes, string(n.UUID))) &&
		(a.Owner == "" || a.Owner == n.Owner || a.Owner == n.Lessee)
}

// choose returns a node for the allocation, or else the reason why there is none.
func (s *Server) choose(a *allocation) (*node, string) {
	free := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool {
		return !a.admits(n) || n.ProvisionState != available || n.InstanceUUID != "" || n.PowerState == "" || n.Maintenance || n.ParentNode != ""
	})
	switch {
	case len(free) == 0 && len(a.CandidateNodes) > 0:
		return nil, "none of the requested nodes are available and match the resource class " + string(a.ResourceClass)
	case len(free) == 0:
		return nil, "no available nodes match the resource class " + string(a.ResourceClass)
	}
	free = slices.DeleteFunc(free, func(n *node) bool { return !n.hasTraits(a.Traits) })
	if len(free) == 0 {
		return nil, "no suitable nodes have the requested traits " + strings.Join(a.Traits, ", ")
	}
	if namesake := find(free, func(n *node) bool { return identifies(string(a.Name), "", n.Name) }); namesake != nil {
		return namesake, ""
	}
	return free[0], ""
}

func (s *Server) allocate(a *allocation) {
	refuse := func(message string) { a.State, a.LastError = allocationFailed, text(message) }
	candidate, _ := s.choose(a)
	s.attempt(StepAllocate, candidate, func() {
		if !slices.Contains(s.allocations, a) {
			return
		}
		// After a stall the first choice may be taken.
		n, reason := s.choose(a)
		if n == nil {
			refuse("Failed to process allocation " + string(a.UUID) + ": " + reason + ".")
			return
		}
		if len(a.Traits) > 0 {
			n.InstanceInfo["traits"] = a.Traits
		}
		a.bind(n)
	}, refuse)
}

func (a *allocation) bind(n *node) {
	a.State, a.NodeUUID = allocationActive, n.UUID
	n.InstanceUUID, n.AllocationUUID = a.UUID, a.UUID
}

// backfill records an allocation for a host that is already deployed.
func (s *Server) backfill(a *allocation, ident string) error {
	n, err := s.findNode(ident)
	switch {
	case err != nil:
		return asBadRequest(err)
	case n.ProvisionState != active:
		return failure(http.StatusInternalServerError, `Failed to process allocation %s: Node must be in the "active" state, but the current state is %q.`, a.UUID, n.ProvisionState)
	case !a.admits(n) || !n.hasTraits(a.Traits):
		return failure(http.StatusInternalServerError, "Failed to process allocation %s: the node does not match its resource class, traits or candidates.", a.UUID)
	case n.AllocationUUID != "":
		return n.associatedError()
	}
	if n.InstanceUUID != "" {
		a.UUID = n.InstanceUUID
	}
	a.bind(n)
	return nil
}

func (s *Server) dropAllocationOf(n *node) {
	if n.AllocationUUID == "" {
		return
	}
	s.allocations = slices.DeleteFunc(s.allocations, func(a *allocation) bool { return a.UUID == n.AllocationUUID })
	n.AllocationUUID, n.InstanceUUID = "", ""
	delete(n.InstanceInfo, "traits")
}
