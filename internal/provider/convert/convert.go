// Package convert translates between the plugin framework's values and Go's.
package convert

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Text returns an argument without the spaces around it. Null and unknown give
// "", which everywhere means unset.
func Text(value types.String) string {
	return usertext.Trim(value.ValueString())
}

// KnownBool returns nil for null and unknown.
func KnownBool(value types.Bool) *bool {
	if value.IsUnknown() {
		return nil
	}
	return value.ValueBoolPointer()
}

// Entries returns the members of a map(string) that are set and known.
func Entries(value types.Map) map[string]string {
	set := map[string]string{}
	for key, element := range value.Elements() {
		if member, ok := element.(types.String); ok && member.ValueString() != "" {
			set[key] = member.ValueString()
		}
	}
	return set
}

// TextOrNull encodes a value from Ironic, where "" means unset.
func TextOrNull(value string) types.String {
	if value == "" {
		return types.StringNull()
	}
	return types.StringValue(value)
}

// List encodes each item. No items give an empty list, not null, so that for expressions work.
func List[T, M any](items []T, encode func(T) M) []M {
	encoded := make([]M, len(items))
	for i, item := range items {
		encoded[i] = encode(item)
	}
	return encoded
}

// Sentence gives an error's text a capital and a full stop. A first word that
// is the name of an argument or a value keeps its case.
func Sentence(err error) string {
	message := err.Error()
	word, _, _ := strings.Cut(message, " ")
	if first, size := utf8.DecodeRuneInString(message); message != "" && !strings.ContainsAny(word, "_.:/[") {
		message = string(unicode.ToUpper(first)) + message[size:]
	}
	return strings.TrimSuffix(message, ".") + "."
}
