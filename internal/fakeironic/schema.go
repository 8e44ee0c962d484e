package fakeironic

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// schema describes the API fields of a record from its struct tags: `json` is the name, `since`
// the first microversion, and `write` lists "create" and "patch" if clients may do so, and
// "nonempty" if they may not send "".
type schema[T any] struct {
	kind    string   // As in messages: "node".
	summary []string // The fields of a list without detail.
	fields  map[string]field
	names   []string
}

type field struct {
	index                []int
	since                int
	creatable, patchable bool
	nonEmpty             bool
}

func newSchema[T any](kind string, summary ...string) schema[T] {
	fields := map[string]field{}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name := f.Tag.Get("json"); name != "" {
			since, _ := strconv.Atoi(f.Tag.Get("since"))
			write := f.Tag.Get("write")
			fields[name] = field{
				index: f.Index, since: since, creatable: strings.Contains(write, "create"),
				patchable: strings.Contains(write, "patch"), nonEmpty: strings.Contains(write, "nonempty"),
			}
		}
	}
	return schema[T]{kind, summary, fields, slices.Sorted(maps.Keys(fields))}
}

func (sc schema[T]) value(record *T, name string) reflect.Value {
	return reflect.ValueOf(record).Elem().FieldByIndex(sc.fields[name].index)
}

// selection returns the fields that the request asks for, or else fallback.
func (sc schema[T]) selection(r *request, fallback []string) ([]string, error) {
	requested := r.URL.Query().Get("fields")
	if requested == "" {
		return fallback, nil
	}
	if r.version < 8 {
		return nil, errTooNew
	}
	names := strings.Split(requested, ",")
	for _, name := range names {
		f, known := sc.fields[name]
		if !known || name == "created_at" || name == "updated_at" {
			return nil, badRequest("Field(s) %q are not valid", name)
		}
		if f.since > r.version {
			return nil, errTooNew
		}
	}
	return names, nil
}

// view leaves out the fields that are newer than the request.
func (sc schema[T]) view(r *request, record *T, names []string) object {
	view := make(object, len(names)+1)
	for _, name := range names {
		if sc.fields[name].since <= r.version {
			view[name] = sc.value(record, name).Interface()
		}
	}
	view["links"] = links(r, sc.kind+"s/"+sc.value(record, "uuid").String())
	return view
}

// show is the view of one record, narrowed by ?fields=.
func (sc schema[T]) show(r *request, record *T) (object, error) {
	names, err := sc.selection(r, sc.names)
	if err != nil {
		return nil, err
	}
	return sc.view(r, record, names), nil
}

// fill sets the fields of a POST body on record.
func (sc schema[T]) fill(r *request, record *T, required ...string) error {
	var body map[string]json.RawMessage
	if err := decode(r.body, &body); err != nil {
		return err
	}
	for _, name := range required {
		if body[name] == nil {
			return badRequest("Schema error for %s: '%s' is a required property", sc.kind, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body)) {
		f := sc.fields[name]
		if !f.creatable {
			return badRequest("Schema error for %s: Additional properties are not allowed ('%s' was unexpected)", sc.kind, name)
		}
		if f.since > r.version {
			return errTooNew
		}
		if string(body[name]) == "null" {
			continue
		}
		if err := sc.set(record, name, body[name]); err != nil {
			return err
		}
	}
	return nil
}

// set replaces a field without writing to its old map or slice, which a copy may share.
func (sc schema[T]) set(record *T, name string, data []byte) error {
	if sc.fields[name].nonEmpty && string(data) == `""` {
		return badRequest("Schema error for %s: invalid %s ''", sc.kind, name)
	}
	target := sc.value(record, name)
	fresh := reflect.New(target.Type())
	// Ironic takes booleans as strings too.
	if word := strings.ToLower(string(data)); (word == `"true"` || word == `"false"`) && target.Kind() != reflect.String {
		data = []byte(strings.Trim(word, `"`))
	}
	if decode(data, fresh.Interface()) != nil {
		return badRequest("Schema error for %s: the value of %s is not of the right type", sc.kind, name)
	}
	target.Set(fresh.Elem())
	if target.Kind() == reflect.Map && target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	return nil
}
