package provider

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// valueParser turns one member of a map(string) into what Ironic stores.
type valueParser func(key, text string) (any, error)

func jsonOrText(_, text string) (any, error) { return ironic.ParseValue(text) }

// settingValue is for a map that Ironic acts on. Unlike in extra, the spaces around a value there are never meant.
func settingValue(_, text string) (any, error) { return ironic.ParseValue(usertext.Trim(text)) }

func extraValue(key, text string) (any, error) {
	if slices.Contains(marker.Keys, key) {
		return nil, errors.New("the provider keeps its own notes under this key")
	}
	return ironic.ParseValue(text)
}

// document decodes a map(string), and reports bad members on their keys.
func document(diags *diag.Diagnostics, at path.Path, value types.Map, parse valueParser) ironic.Document {
	decoded := ironic.Document{}
	for key, member := range convert.Entries(value) {
		parsed, err := parse(key, member)
		if invalid(diags, at.AtMapKey(key), err); err == nil {
			decoded[key] = parsed
		}
	}
	return decoded
}

// stringMap encodes a map from Ironic. An empty one is null.
func stringMap[V any](members map[string]V) types.Map {
	if len(members) == 0 {
		return types.MapNull(types.StringType)
	}
	elements := make(map[string]attr.Value, len(members))
	for key, member := range members {
		elements[key] = types.StringValue(ironic.Text(member))
	}
	return types.MapValueMust(types.StringType, elements)
}

// refreshMap returns the configured keys of a map as Ironic now has them.
// Values that still match keep the user's spelling, and secrets their text.
func refreshMap(prior types.Map, remote ironic.Document, parse valueParser) types.Map {
	if prior.IsNull() {
		return prior
	}
	elements := prior.Elements()
	for key, member := range convert.Entries(prior) {
		wanted, err := parse(key, member)
		switch shown, present := remote[key]; {
		case !present:
			delete(elements, key)
		case err != nil || !ironic.Matches(shown, wanted):
			elements[key] = types.StringValue(ironic.Text(shown))
		}
	}
	return types.MapValueMust(types.StringType, elements)
}

// without returns a copy of a document that lacks some keys.
func without(from ironic.Document, keys ...string) ironic.Document {
	rest := maps.Clone(from)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

// members parses the strings of a list or set that are set and known.
func members(diags *diag.Diagnostics, at path.Path, elements []attr.Value, parse func(string) (string, error)) []string {
	var parsed []string
	for _, element := range elements {
		if member, ok := element.(types.String); ok && text(member) != "" {
			parsed = append(parsed, argument(diags, at, member, parse))
		}
	}
	return parsed
}

func stringValues(texts []string) []attr.Value {
	values := make([]attr.Value, len(texts))
	for i, text := range texts {
		values[i] = types.StringValue(text)
	}
	return values
}
