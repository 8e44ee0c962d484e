package fakeironic

import (
	"net/http"
	"regexp"
	"slices"
)

const maxTraits = 50

// traitName stands in for the list of standard traits with their prefixes.
var traitName = regexp.MustCompile(`^(CUSTOM|HW|COMPUTE|STORAGE|MISC|OWNER)_[A-Z0-9_]+$`)

func checkTraits(traits []string) error {
	for _, trait := range traits {
		if !traitName.MatchString(trait) || len(trait) > 255 {
			return badRequest("Schema error for traits: '%s' is not valid under any of the given schemas", trait)
		}
	}
	return nil
}

func (n *node) hasTraits(traits []string) bool {
	return !slices.ContainsFunc(traits, func(trait string) bool { return !slices.Contains(n.Traits, trait) })
}

func (s *Server) setTraits(n *node, traits []string) error {
	if err := firstError(checkTraits(traits), s.acquire(n)); err != nil {
		return err
	}
	unique := slices.Compact(slices.Sorted(slices.Values(traits)))
	if len(unique) > maxTraits {
		return badRequest("Could not modify traits for node %s as it would exceed the maximum number of traits per node (%d)", n.UUID, maxTraits)
	}
	n.Traits = append([]string{}, unique...)
	return nil
}

func getTraits(_ *request, n *node) (any, error) {
	return object{"traits": n.Traits}, nil
}

func (s *Server) putTraits(r *request, n *node) (any, error) {
	var body struct {
		Traits []string `json:"traits"`
	}
	if err := decode(r.body, &body); err != nil {
		return nil, err
	}
	if body.Traits == nil {
		return nil, badRequest("A single node trait may be added via PUT /v1/nodes/<node identifier>/traits/<trait> with no body, " +
			"or all node traits may be replaced via PUT /v1/nodes/<node identifier>/traits with the list of traits specified in the request body.")
	}
	return nil, s.setTraits(n, body.Traits)
}

func (s *Server) deleteTraits(_ *request, n *node) (any, error) {
	return nil, s.setTraits(n, nil)
}

func (s *Server) putTrait(r *request, n *node) (any, error) {
	return nil, s.setTraits(n, append(slices.Clone(n.Traits), r.PathValue("trait")))
}

func (s *Server) deleteTrait(r *request, n *node) (any, error) {
	i := slices.Index(n.Traits, r.PathValue("trait"))
	if i < 0 {
		return nil, failure(http.StatusNotFound, "Node %s doesn't have a trait '%s'", n.UUID, r.PathValue("trait"))
	}
	return nil, s.setTraits(n, slices.Concat(n.Traits[:i], n.Traits[i+1:]))
}
