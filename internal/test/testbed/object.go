package testbed

import "encoding/json"

// Object is a JSON object, untyped so that tests see exactly what Ironic holds.
type Object map[string]any

// ParseObject returns nil for text that is no JSON object.
func ParseObject(text string) Object {
	var object Object
	if json.Unmarshal([]byte(text), &object) != nil {
		return nil
	}
	return object
}

// Get follows keys through nested objects, and returns nil if one is missing.
func (o Object) Get(keys ...string) any {
	var value any = map[string]any(o)
	for _, key := range keys {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// Text is Get as text: a string as it is, "" for nil, and anything else as JSON.
func (o Object) Text(keys ...string) string {
	switch value := o.Get(keys...).(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		encoded, _ := json.Marshal(value)
		return string(encoded)
	}
}

// Objects returns the members of the list under key.
func (o Object) Objects(key string) []Object {
	list, _ := o[key].([]any)
	objects := make([]Object, len(list))
	for n, member := range list {
		objects[n], _ = member.(map[string]any)
	}
	return objects
}

// Object is Get for a nested object.
func (o Object) Object(keys ...string) Object {
	nested, _ := o.Get(keys...).(map[string]any)
	return nested
}
