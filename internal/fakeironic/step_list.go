package fakeironic

import (
	"cmp"
	"slices"
	"strings"
)

// stepList is a runbook or a deploy template.
type stepList struct {
	record
	Name  text     `json:"name" write:"create,patch"`
	Steps []object `json:"steps" write:"create,patch"`
}

// stepLists serves one of the two collections.
type stepLists struct {
	*Server
	schema  schema[stepList]
	records *[]*stepList
	// noun begins a message, and rank is the key that orders steps.
	noun, rank string
}

var (
	runbookSchema  = newSchema[stepList]("runbook", "uuid", "name")
	templateSchema = newSchema[stepList]("deploy_template", "uuid", "name")
)

func (s *Server) runbookLists() stepLists {
	return stepLists{s, runbookSchema, &s.runbooks, "Runbook", "order"}
}

func (s *Server) templateLists() stepLists {
	return stepLists{s, templateSchema, &s.templates, "Deploy template", "priority"}
}

func (l stepLists) find(ident string) (*stepList, error) {
	if list := find(*l.records, func(list *stepList) bool { return identifies(ident, list.UUID, list.Name) }); list != nil {
		return list, nil
	}
	return nil, notFound(l.noun, ident)
}

func (l stepLists) view(r *request, list *stepList, names []string) object {
	view := l.schema.view(r, list, names)
	if _, shown := view["steps"]; shown {
		steps := make([]object, len(list.Steps))
		for i, step := range list.Steps {
			steps[i] = masked(step)
		}
		view["steps"] = steps
	}
	return view
}

func (l stepLists) list(r *request) (any, error) {
	return listing[stepList]{schema: l.schema, records: *l.records, view: l.view}.page(r, l.options.PageLimit)
}

func (l stepLists) get(r *request) (any, error) {
	list, err := l.find(r.PathValue("list"))
	if err != nil {
		return nil, err
	}
	return l.view(r, list, l.schema.names), nil
}

func (l stepLists) create(r *request) (any, error) {
	list := &stepList{record: l.newRecord()}
	if err := l.schema.fill(r, list, "name", "steps"); err != nil {
		return nil, err
	}
	if err := l.check(list, nil); err != nil {
		return nil, err
	}
	*l.records = append(*l.records, list)
	return l.view(r, list, l.schema.names), nil
}

func (l stepLists) patch(r *request) (any, error) {
	list, err := l.find(r.PathValue("list"))
	if err != nil {
		return nil, err
	}
	changed, err := l.schema.applyPatch(r, list)
	if err != nil {
		return nil, err
	}
	if err := l.check(changed, list); err != nil {
		return nil, err
	}
	*list = *changed
	return l.view(r, list, l.schema.names), nil
}

func (l stepLists) remove(r *request) (any, error) {
	list, err := l.find(r.PathValue("list"))
	*l.records = slices.DeleteFunc(*l.records, func(other *stepList) bool { return other == list })
	return nil, err
}

// check validates a list that is new, or else replaces stored.
func (l stepLists) check(list, stored *stepList) error {
	if err := firstError(checkUUID("uuid", list.UUID), checkTraits([]string{string(list.Name)})); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, step := range list.Steps {
		name := stringAt(step, "interface") + "." + stringAt(step, "step")
		if seen[name] || step[l.rank] == nil || !hasValue(step, "step") || !slices.Contains(stepInterfaces, stringAt(step, "interface")) {
			return badRequest("Schema error for %s: each step needs 'interface', 'step' and '%s', and may be there only once", l.schema.kind, l.rank)
		}
		seen[name] = true
	}
	if len(list.Steps) == 0 {
		return badRequest("Schema error for %s: [] is too short", l.schema.kind)
	}
	if find(*l.records, func(other *stepList) bool {
		return other != stored && (other.Name == list.Name || other.UUID == list.UUID)
	}) != nil {
		return conflict("A %s with name %s already exists.", strings.ToLower(l.noun), list.Name)
	}
	return nil
}

// useRunbook puts a runbook's steps into the request.
func (s *Server) useRunbook(r *request, n *node, body *provisionRequest) error {
	if r.version < 92 {
		return errTooNew
	}
	runbook, err := s.runbookLists().find(body.Runbook)
	switch {
	case err != nil:
		return err
	case !n.hasTraits([]string{string(runbook.Name)}):
		return badRequest("This runbook has not been approved for use on this node %s. Please ask an administrator to add it to your node traits.", n.UUID)
	case len(body.CleanSteps)+len(body.ServiceSteps) > 0:
		return badRequest("Please provide either steps or a runbook, but not both.")
	}
	var steps []stepRequest
	if err := decode(encode(runbook.Steps), &steps); err != nil {
		return err
	}
	slices.SortStableFunc(steps, func(a, b stepRequest) int { return cmp.Compare(a.Order, b.Order) })
	// Ironic 29 always takes this from the runbook, and then refuses it for a servicing.
	body.DisableRamdisk = new(bool)
	if body.Target == verbService {
		body.ServiceSteps = steps
	} else {
		body.CleanSteps = steps
	}
	return nil
}
