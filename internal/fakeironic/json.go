package fakeironic

import (
	"bytes"
	"encoding/json"
)

// object is free-form JSON.
type object = map[string]any

// text is a string that reads as null when it is empty.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// encode is for values made of JSON and of our own types, which always encode.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// decode refuses unknown fields, as Ironic does, and keeps numbers as they were written.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return badRequest("Schema error: %v", err)
	}
	return nil
}

func stringAt(o object, key string) string {
	value, _ := o[key].(string)
	return value
}

func hasValue(o object, key string) bool {
	return o[key] != nil && o[key] != ""
}
