package savedplan

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// object holds the attributes of a resource or an action. Terraform gives their marks apart:
// unknown and sensitive mirror values, with true at each part that is marked.
type object struct{ values, unknown, sensitive any }

func member(of any, name string) any {
	members, _ := of.(map[string]any)
	return members[name]
}

// text is empty for an attribute that is null or unknown.
func (o object) text(name string) string {
	value, _ := member(o.values, name).(string)
	return value
}

// keyword ignores letter case and spacing, as the provider does.
func (o object) keyword(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(o.text(name))), " ")
}

func (o object) list(name string) []any {
	values, _ := member(o.values, name).([]any)
	return values
}

func (o object) mayBeTrue(name string) bool {
	return member(o.values, name) == true || o.isUnknown(name)
}

func (o object) mayBeSet(name string) bool {
	return o.keyword(name) != "" || len(o.list(name)) > 0 || o.isUnknown(name)
}

func (o object) mayDiffer(from object, name string) bool {
	return o.isUnknown(name) || !reflect.DeepEqual(member(o.values, name), member(from.values, name))
}

func (o object) isUnknown(name string) bool {
	return o.unknown == true || hasMark(member(o.unknown, name))
}

func (o object) isSensitive(name string) bool {
	return o.sensitive == true || hasMark(member(o.sensitive, name))
}

func hasMark(marks any) bool {
	switch marks := marks.(type) {
	case []any:
		return slices.ContainsFunc(marks, hasMark)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(marks)), hasMark)
	default:
		return marks == true
	}
}
