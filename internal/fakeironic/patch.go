package fakeironic

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var patchPath = regexp.MustCompile(`^(/[\w-]+)+$`)

type patchOperation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

func (op patchOperation) segments() []string {
	return strings.Split(op.Path[1:], "/")
}

func (sc schema[T]) readPatch(r *request) ([]patchOperation, error) {
	var patch []patchOperation
	if err := decode(r.body, &patch); err != nil {
		return nil, err
	}
	for _, op := range patch {
		if !patchPath.MatchString(op.Path) {
			return nil, badRequest("Schema error for patch: '%s' does not match '%s'", op.Path, patchPath)
		}
		f := sc.fields[op.segments()[0]]
		switch {
		case !slices.Contains([]string{"add", "replace", "remove"}, op.Op):
			return nil, badRequest("Schema error for patch: '%s' is not one of ['add', 'replace', 'remove']", op.Op)
		case !f.patchable:
			return nil, badRequest("Cannot patch %s. Only some fields of a %s can be updated.", op.Path, sc.kind)
		case op.Op != "remove" && op.Value == nil:
			return nil, badRequest("'add' and 'replace' operations need a value")
		case f.since > r.version:
			return nil, errTooNew
		}
	}
	return patch, nil
}

// patched returns a changed copy of record, so that a refusal leaves no trace.
func (sc schema[T]) patched(record *T, patch []patchOperation) (*T, error) {
	changed := *record
	for _, op := range patch {
		path := op.segments()
		var current, value any
		if err := decode(encode(sc.value(&changed, path[0]).Interface()), &current); err != nil {
			return nil, err
		}
		if op.Op != "remove" {
			if err := decode(op.Value, &value); err != nil {
				return nil, err
			}
		}
		if len(path) > 1 {
			var found bool
			if value, found = edit(current, path[1:], op.Op, value); !found {
				return nil, badRequest("Couldn't apply patch '{'op': '%s', 'path': '%s'}'. Reason: can't %[1]s a non-existent object '%[3]s'",
					op.Op, op.Path, path[len(path)-1])
			}
		}
		if err := sc.set(&changed, path[0], encode(value)); err != nil {
			return nil, err
		}
	}
	return &changed, nil
}

// applyPatch is readPatch and then patched.
func (sc schema[T]) applyPatch(r *request, record *T) (*T, error) {
	patch, err := sc.readPatch(r)
	if err != nil {
		return nil, err
	}
	return sc.patched(record, patch)
}

// edit applies one operation inside parent, and reports whether the path leads anywhere.
func edit(parent any, path []string, op string, value any) (any, bool) {
	switch parent := parent.(type) {
	case object:
		child, found := parent[path[0]]
		switch {
		case len(path) > 1:
			parent[path[0]], found = edit(child, path[1:], op, value)
		case op == "remove":
			delete(parent, path[0])
		default:
			parent[path[0]], found = value, found || op == "add"
		}
		return parent, found
	case []any:
		return editList(parent, path, op, value)
	}
	return nil, false
}

func editList(list []any, path []string, op string, value any) (any, bool) {
	i, err := strconv.Atoi(path[0])
	if path[0] == "-" {
		i, err = len(list), nil
	}
	found := true
	switch {
	case err != nil || i < 0 || i > len(list):
		return nil, false
	case len(path) == 1 && op == "add":
		list = slices.Insert(list, i, value)
	case i == len(list):
		return nil, false
	case len(path) > 1:
		list[i], found = edit(list[i], path[1:], op, value)
	case op == "remove":
		list = slices.Delete(list, i, i+1)
	default:
		list[i] = value
	}
	return list, found
}
