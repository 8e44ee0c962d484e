package fakeironic

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var listParameters = []string{"fields", "detail", "limit", "marker", "sort_key", "sort_dir"}

// filter is a query parameter of a list.
type filter[T any] struct {
	since int
	// build turns the parameter's value into a test.
	build func(value string) (func(*T) bool, error)
	// inNext is for the few filters that Ironic repeats in its link to the next page.
	inNext bool
}

func equalTo[T any, S ~string](since int, get func(*T) S) filter[T] {
	return filter[T]{since: since, build: func(value string) (func(*T) bool, error) {
		return func(record *T) bool { return string(get(record)) == value }, nil
	}}
}

func flagIs[T any](since int, get func(*T) bool) filter[T] {
	return filter[T]{since: since, inNext: true, build: func(value string) (func(*T) bool, error) {
		wanted, err := strconv.ParseBool(value)
		if err != nil {
			return nil, badRequest("Invalid boolean: Unrecognized value '%s'", value)
		}
		return func(record *T) bool { return get(record) == wanted }, nil
	}}
}

// onNodeFilter keeps the records of the node that the parameter names.
func onNodeFilter[T any](s *Server, nodeUUID func(*T) text) filter[T] {
	return filter[T]{build: func(ident string) (func(*T) bool, error) {
		n, err := s.findNode(ident)
		return func(record *T) bool { return nodeUUID(record) == n.UUID }, err
	}}
}

func queryFlag(r *request, name string) bool {
	value, _ := strconv.ParseBool(r.URL.Query().Get(name))
	return value
}

// listing is one collection, as a list request sees it.
type listing[T any] struct {
	schema  schema[T]
	records []*T
	filters map[string]filter[T]
	hidden  func(*T) bool
	view    func(r *request, record *T, names []string) object
}

func (l listing[T]) page(r *request, maxLimit int) (object, error) {
	names, err := l.selection(r)
	if err != nil {
		return nil, err
	}
	tests, err := l.tests(r)
	if err != nil {
		return nil, err
	}
	records, err := l.fromMarker(r.URL.Query())
	if err != nil {
		return nil, err
	}
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), strconv.Itoa(maxLimit)))
	if err != nil || limit <= 0 {
		return nil, badRequest("Limit must be positive")
	}
	limit = min(limit, maxLimit)

	reply, views := object{}, []object{}
	for _, record := range records {
		if l.hidden != nil && l.hidden(record) || slices.ContainsFunc(tests, func(keep func(*T) bool) bool { return !keep(record) }) {
			continue
		}
		if views = append(views, l.view(r, record, names)); len(views) == limit {
			reply["next"] = l.next(r, record, limit)
			break
		}
	}
	reply[l.schema.kind+"s"] = views
	return reply, nil
}

func (l listing[T]) selection(r *request) ([]string, error) {
	detail := queryFlag(r, "detail")
	if r.URL.Query().Has("detail") && r.version < 43 {
		return nil, badRequest("Invalid query parameter ?detail=True received.")
	}
	if detail = detail || strings.HasSuffix(r.URL.Path, "/detail"); detail && r.URL.Query().Has("fields") {
		return nil, badRequest("Can not specify ?detail=True and fields in the same request.")
	}
	if detail || l.schema.summary == nil {
		return l.schema.selection(r, l.schema.names)
	}
	return l.schema.selection(r, l.schema.summary)
}

func (l listing[T]) tests(r *request) ([]func(*T) bool, error) {
	query := r.URL.Query()
	// /nodes/X/ports is /ports?node=X.
	for _, parent := range []string{"node", "portgroup"} {
		if ident := r.PathValue(parent); ident != "" {
			query.Set(parent, ident)
		}
	}
	var tests []func(*T) bool
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if slices.Contains(listParameters, name) {
			continue
		}
		f, known := l.filters[name]
		if !known {
			return nil, badRequest("Unknown argument: %q", name)
		}
		if f.since > r.version {
			return nil, tooNew(f.since)
		}
		test, err := f.build(query.Get(name))
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// fromMarker returns the records after the marker, in the order asked for.
func (l listing[T]) fromMarker(query url.Values) ([]*T, error) {
	records := slices.Clone(l.records)
	if key := cmp.Or(query.Get("sort_key"), "id"); key != "id" {
		if _, known := l.schema.fields[key]; !known {
			return nil, badRequest("The sort_key value %s is an invalid field for sorting", key)
		}
		slices.SortStableFunc(records, func(a, b *T) int {
			return slices.Compare(encode(l.schema.value(a, key).Interface()), encode(l.schema.value(b, key).Interface()))
		})
	}
	switch direction := query.Get("sort_dir"); direction {
	case "", "asc":
	case "desc":
		slices.Reverse(records)
	default:
		return nil, badRequest("Invalid sort direction: %s. Acceptable values are 'asc' or 'desc'", direction)
	}
	marker := query.Get("marker")
	if marker == "" {
		return records, nil
	}
	i := slices.IndexFunc(records, func(record *T) bool { return l.schema.value(record, "uuid").String() == marker })
	if i < 0 {
		return nil, notFound(strings.ToUpper(l.schema.kind[:1])+l.schema.kind[1:], marker)
	}
	return records[i+1:], nil
}

// next drops most filters, as Ironic does, so a client that follows it gets too much.
func (l listing[T]) next(r *request, last *T, limit int) string {
	query := r.URL.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		f, isFilter := l.filters[name]
		return isFilter && (!f.inNext || !queryFlag(r, name))
	})
	query.Set("limit", strconv.Itoa(limit))
	query.Set("marker", l.schema.value(last, "uuid").String())
	return r.baseURL() + r.URL.Path + "?" + query.Encode()
}
