package ironic

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Operation is one entry of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// Patch holds only real differences, so an empty one needs no request.
type Patch []Operation

// Add sets the value at a path, whatever is there.
func (p *Patch) Add(path string, value any) {
	*p = append(*p, Operation{Op: "add", Path: path, Value: value})
}

// Remove removes the value at a path, which must exist.
func (p *Patch) Remove(path string) {
	*p = append(*p, Operation{Op: "remove", Path: path})
}

// Field makes a top-level field equal to wanted. Nil and "" reset it.
func (p *Patch) Field(record Document, field string, wanted any) {
	switch {
	case Text(record[field]) == Text(wanted):
	case Text(wanted) == "" && field == "automated_clean":
		p.Add("/"+field, json.RawMessage("null")) // Ironic 21.4 answers a removal with a 500.
	case Text(wanted) == "" && field == "retired":
		p.Field(record, field, false) // A removal would leave it null.
	case Text(wanted) == "":
		p.Remove("/" + field)
	default:
		p.Add("/"+field, wanted)
	}
}

// Touches reports whether the patch changes any of the fields that the given function accepts.
func (p Patch) Touches(picked func(field string) bool) bool {
	return slices.ContainsFunc(p, func(operation Operation) bool { return picked(operation.field()) })
}

func (o Operation) field() string {
	field, _, _ := strings.Cut(strings.TrimPrefix(o.Path, "/"), "/")
	return field
}

// Keys describes the part of a map field that the caller owns.
type Keys struct {
	Wanted Document
	// Dropped are keys to remove unless they are wanted.
	Dropped []string
	// Resend are wanted keys that are sent even if they seem to match, because their value changed and Ironic's mask
	// would hide that.
	Resend []string
}

var addressable = regexp.MustCompile(`^[\w-]+$`)

// Keys changes the owned keys of a map field and leaves the others alone.
func (p *Patch) Keys(record Document, field string, keys Keys) error {
	shown := record.Object(field)
	if isRedacted(shown) {
		return p.sendAllKeys(field, keys)
	}
	var changes Patch
	direct := true
	for _, key := range slices.Sorted(maps.Keys(keys.Wanted)) {
		value, present := shown[key]
		if !present || !Matches(value, keys.Wanted[key]) || (IsMasked(value) && slices.Contains(keys.Resend, key)) {
			changes.Add("/"+field+"/"+key, keys.Wanted[key])
			direct = direct && addressable.MatchString(key)
		}
	}
	kept := maps.Clone(shown)
	for _, key := range keys.Dropped {
		_, present := kept[key]
		if _, wanted := keys.Wanted[key]; present && !wanted {
			delete(kept, key)
			changes.Remove("/" + field + "/" + key)
			direct = direct && addressable.MatchString(key)
		}
	}
	if direct {
		*p = append(*p, changes...)
		return nil
	}

	// A patch cannot name a key such as "a.b", so the whole map is replaced.
	whole := Document{}
	maps.Copy(whole, kept)
	maps.Copy(whole, keys.Wanted)
	for key, value := range whole {
		if IsMasked(value) {
			return fmt.Errorf("%s has a key with characters other than letters, digits, _ and -, which Ironic changes only by replacing the whole map. That would destroy %q, which Ironic masks: add it to the configuration, or rename the key", field, key)
		}
	}
	p.Add("/"+field, whole)
	return nil
}

// sendAllKeys does the work of Keys for a map that Ironic's policy hides. There is nothing to compare with, so
// every key is sent.
func (p *Patch) sendAllKeys(field string, keys Keys) error {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(keys.Wanted)), keys.Dropped) {
		if !addressable.MatchString(key) {
			return fmt.Errorf("Ironic's policy hides %s from this user, so its key %q cannot be changed: use only letters, digits, _ and - in keys", field, key) //nolint:staticcheck // Ironic is a name.
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys.Wanted)) {
		p.Add("/"+field+"/"+key, keys.Wanted[key])
	}
	for _, key := range keys.Dropped {
		if _, wanted := keys.Wanted[key]; !wanted {
			p.Add("/"+field+"/"+key, Mask) // Removing a key that is not there is an error.
			p.Remove("/" + field + "/" + key)
		}
	}
	return nil
}
