package ironic

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Document is a JSON object as Ironic stores it.
type Document map[string]any

// Text returns the value under key as text; objects and lists become JSON.
func (d Document) Text(key string) string { return Text(d[key]) }

// Object returns the object under key, or nil.
func (d Document) Object(key string) Document {
	switch object := d[key].(type) {
	case map[string]any:
		return object
	case Document:
		return object
	default:
		return nil
	}
}

// Objects returns the objects in the list under key.
func (d Document) Objects(key string) (objects []Document) {
	list, _ := d[key].([]any)
	for _, item := range list {
		if object, isObject := item.(map[string]any); isObject {
			objects = append(objects, object)
		}
	}
	return objects
}

// Text renders a JSON value the way a map of strings holds it.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		encoded, _ := json.Marshal(value) // Values come from JSON, so they encode.
		return string(encoded)
	}
}

var jsonOpening = regexp.MustCompile(`^\s*(\{\s*"|\[\s*["{])`)

// ParseValue is the inverse of Text: the JSON of an object or list becomes
// that value, and all else stays text. Text that opens like JSON and is none
// is an error, which does not quote it.
func ParseValue(text string) (any, error) {
	trimmed := usertext.Trim(text)
	if !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return text, nil
	}
	if err := json.Unmarshal([]byte(trimmed), new(json.RawMessage)); err != nil {
		if jsonOpening.MatchString(trimmed) {
			return nil, fmt.Errorf("the value opens like JSON but is not valid (%w); build it with jsonencode", err)
		}
		return text, nil
	}
	var value any
	return value, decode([]byte(trimmed), &value)
}

// Matches reports whether what Ironic shows can be the wanted value. A mask
// stands for anything, and scalars compare as text, because Ironic and its
// agent write numbers and booleans where users write strings.
func Matches(shown, wanted any) bool {
	return matches(asDecodedJSON(shown), asDecodedJSON(wanted))
}

// Equivalent is Matches for two values of which neither is masked.
func Equivalent(a, b any) bool { return Matches(a, b) && (!IsMasked(a) || Text(a) == Text(b)) }

func matches(shown, wanted any) bool {
	switch shown := shown.(type) {
	case map[string]any:
		object, ok := wanted.(map[string]any)
		for key, member := range shown {
			other, present := object[key]
			ok = ok && present && matches(member, other)
		}
		return ok && len(object) == len(shown)
	case []any:
		list, ok := wanted.([]any)
		return ok && slices.EqualFunc(shown, list, matches)
	case bool:
		return strings.EqualFold(Text(shown), Text(wanted))
	case string:
		if before, _, masked := strings.Cut(shown, Mask); masked {
			return strings.HasPrefix(Text(wanted), before)
		}
	}
	return Text(shown) == Text(wanted)
}

// asDecodedJSON reduces a Go value to the types that decoding JSON gives.
func asDecodedJSON(value any) any {
	switch value.(type) {
	case nil, string, bool, json.Number:
		return value
	}
	var reduced any
	_ = decode([]byte(Text(value)), &reduced) // Text returns valid JSON for these types.
	return reduced
}

// IsMasked reports whether Ironic hides any part of a value.
func IsMasked(shown any) bool { return strings.Contains(Text(shown), Mask) }

// isRedacted recognises the note that Ironic sends in place of a whole map.
func isRedacted(shown Document) bool {
	return len(shown) == 1 && strings.HasPrefix(shown.Text("content"), "** Redacted")
}
