package fakeironic

import (
	"net/http"
	"slices"
)

type allocationState string

const (
	allocationPending allocationState = "allocating"
	allocationActive  allocationState = "active"
	allocationFailed  allocationState = "error"
)

type allocation struct {
	record
	Name           text            `json:"name" write:"create,patch"`
	ResourceClass  text            `json:"resource_class" write:"create"`
	Traits         []string        `json:"traits" write:"create"`
	CandidateNodes []string        `json:"candidate_nodes" write:"create"`
	Owner          text            `json:"owner" since:"60" write:"create"`
	NodeUUID       text            `json:"node_uuid"`
	State          allocationState `json:"state"`
	LastError      text            `json:"last_error"`
}

// allocationRequest adds the one field that is written and never read.
type allocationRequest struct {
	allocation
	Node string `json:"node" since:"58" write:"create"`
}

var (
	allocationSchema        = newSchema[allocation]("allocation")
	allocationRequestSchema = newSchema[allocationRequest]("allocation")
)

// findAllocation serves both /allocations/X and /nodes/X/allocation.
func (s *Server) findAllocation(r *request) (*allocation, error) {
	ident := r.PathValue("allocation")
	if ident == "" {
		n, err := s.findNode(r.PathValue("node"))
		if err != nil {
			return nil, err
		}
		if ident = string(n.AllocationUUID); ident == "" {
			return nil, failure(http.StatusNotFound, "Allocation for node %s was not found", r.PathValue("node"))
		}
	}
	if a := find(s.allocations, func(a *allocation) bool { return identifies(ident, a.UUID, a.Name) }); a != nil {
		return a, nil
	}
	return nil, notFound("Allocation", ident)
}

func (s *Server) listAllocations(r *request) (any, error) {
	return listing[allocation]{schema: allocationSchema, records: s.allocations, view: allocationSchema.view, filters: map[string]filter[allocation]{
		"node":           onNodeFilter(s, func(a *allocation) text { return a.NodeUUID }),
		"resource_class": equalTo(52, func(a *allocation) text { return a.ResourceClass }),
		"state":          equalTo(52, func(a *allocation) allocationState { return a.State }),
		"owner":          equalTo(60, func(a *allocation) text { return a.Owner }),
	}}.page(r, s.options.PageLimit)
}

func (s *Server) getAllocation(r *request) (any, error) {
	a, err := s.findAllocation(r)
	if err != nil {
		return nil, err
	}
	return allocationSchema.show(r, a)
}

func (s *Server) createAllocation(r *request) (any, error) {
	body := &allocationRequest{allocation: allocation{record: s.newRecord(), State: allocationPending, Traits: []string{}, CandidateNodes: []string{}}}
	if err := allocationRequestSchema.fill(r, body); err != nil {
		return nil, err
	}
	a := &body.allocation
	if a.ResourceClass == "" && body.Node == "" {
		return nil, badRequest("The resource_class field is mandatory when not backfilling")
	}
	if err := s.checkAllocation(a, nil); err != nil {
		return nil, err
	}
	for i, ident := range a.CandidateNodes {
		n, err := s.findNode(ident)
		if err != nil {
			return nil, badRequest("Nodes cannot be found: %s", ident)
		}
		a.CandidateNodes[i] = string(n.UUID)
	}
	if body.Node == "" {
		s.after(s.duration(StepAllocate), func() { s.allocate(a) })
	} else if err := s.backfill(a, body.Node); err != nil {
		return nil, err
	}
	s.allocations = append(s.allocations, a)
	return allocationSchema.show(r, a)
}

func (s *Server) checkAllocation(a, stored *allocation) error {
	if err := firstError(checkUUID("uuid", a.UUID), checkName("allocation", a.Name), checkTraits(a.Traits)); err != nil {
		return err
	}
	for _, other := range s.allocations {
		switch {
		case other == stored:
		case a.Name != "" && other.Name == a.Name:
			return conflict("An allocation with name %s already exists.", a.Name)
		case other.UUID == a.UUID:
			return conflict("An allocation with UUID %s already exists.", a.UUID)
		}
	}
	return nil
}

func (s *Server) patchAllocation(r *request) (any, error) {
	if r.version < 57 {
		return nil, failure(http.StatusMethodNotAllowed, "The API version does not allow updating allocations")
	}
	a, err := s.findAllocation(r)
	if err != nil {
		return nil, err
	}
	changed, err := allocationSchema.applyPatch(r, a)
	if err != nil {
		return nil, err
	}
	if err := s.checkAllocation(changed, a); err != nil {
		return nil, err
	}
	*a = *changed
	a.UpdatedAt = s.stampAfter(a.UpdatedAt)
	return allocationSchema.show(r, a)
}

func (s *Server) deleteAllocation(r *request) (any, error) {
	a, err := s.findAllocation(r)
	if err != nil {
		return nil, err
	}
	n := find(s.nodes, func(n *node) bool { return n.AllocationUUID == a.UUID })
	if n == nil {
		s.allocations = slices.DeleteFunc(s.allocations, func(other *allocation) bool { return other == a })
		return nil, nil
	}
	if err := n.checkUnlocked(); err != nil {
		return nil, err
	}
	inUse := n.ProvisionState == active || n.TargetProvisionState != "" && states[n.ProvisionState].kind != failed
	if inUse && !n.Maintenance {
		return nil, conflict("Cannot remove allocation %s for node %s, because the node is in state %s and not in maintenance", a.UUID, n.UUID, n.ProvisionState)
	}
	s.dropAllocationOf(n)
	return nil, nil
}
