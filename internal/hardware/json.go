package hardware

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// MaxJSONBytes limits RAID, BIOS and step documents. It is also Ironic's limit on most requests.
const MaxJSONBytes = 1 << 20

// decodeDocument decodes a whole document. An empty or null one leaves target alone.
func decodeDocument(text string, target any) error {
	if len(text) > MaxJSONBytes {
		return fmt.Errorf("the JSON is %d bytes, over the limit of %d", len(text), MaxJSONBytes)
	}
	if usertext.Trim(text) == "" {
		return nil
	}
	text = usertext.Decode(text)

	var document json.RawMessage
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			return fmt.Errorf("%s: %w", lineAndColumn(text, syntax.Offset), err)
		}
		return err
	}
	return decodeStrictly(document, target)
}

func lineAndColumn(text string, bytesRead int64) string {
	before := text[:max(bytesRead-1, 0)]
	line := before[strings.LastIndex(before, "\n")+1:]
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

// decodeStrictly refuses unknown fields, since a misspelt one would silently change what happens to a disk.
func decodeStrictly(value json.RawMessage, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()

	err := decoder.Decode(target)
	var mismatch *json.UnmarshalTypeError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &mismatch):
		return fieldErrorf(mismatch.Field, "expected %s, found %s", jsonKind(mismatch.Type), mismatch.Value)
	default:
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
}

func jsonKind(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	default:
		return "a whole number"
	}
}

// decodeEach decodes and converts the items of the list in field one at a time,
// so that an error can name its item. A nil list stays nil.
func decodeEach[In, Out any](field string, items []json.RawMessage, convert func(In) (Out, error)) ([]Out, error) {
	if items == nil {
		return nil, nil
	}
	converted := make([]Out, len(items))
	for i, item := range items {
		var decoded In
		err := decodeStrictly(item, &decoded)
		if err == nil {
			converted[i], err = convert(decoded)
		}
		if err != nil {
			return nil, within(fmt.Sprintf("%s[%d]", field, i), err)
		}
	}
	return converted, nil
}

// fieldError is an error at a path in a JSON document.
type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string { return e.path + ": " + e.err.Error() }
func (e *fieldError) Unwrap() error { return e.err }

func fieldErrorf(path, format string, args ...any) error {
	return within(path, fmt.Errorf(format, args...))
}

// within adds path to the front of the JSON path that err names, or gives err that path if it has none.
func within(path string, err error) error {
	var inner *fieldError
	switch {
	case path == "":
		return err
	case errors.As(err, &inner):
		return &fieldError{strings.Replace(path+"."+inner.path, ".[", "[", 1), inner.err}
	default:
		return &fieldError{path, err}
	}
}

// scalarText returns a decoded string, number or boolean as text: jsonencode
// keeps the type that the user wrote, and level = 1 means "1".
func scalarText(value any) (text string, ok bool) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), true
	default:
		return "", false
	}
}
