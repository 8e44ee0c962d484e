package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// jsonObject decodes an argument that takes any nested object, or its JSON. An
// empty one gives nil.
func jsonObject(value types.Dynamic) (object any, err error) {
	object = convert.JSON(value)
	if encoded, isText := object.(string); isText {
		if object, err = ironic.ParseValue(encoded); err != nil || encoded == "" {
			return nil, err
		}
	}
	members, isObject := object.(map[string]any)
	if object != nil && !isObject {
		return nil, errors.New("expected an object, or the JSON of one")
	}
	if len(members) == 0 {
		return nil, nil
	}
	// The older provider took only strings here, so people nest with jsonencode.
	for key, member := range members {
		if encoded, isText := member.(string); isText {
			if members[key], err = ironic.ParseValue(encoded); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return members, nil
}

// terraformValue is the inverse of convert.JSON, with the types that a literal would have. It leaves out an object's nulls.
func terraformValue(ctx context.Context, value any) attr.Value {
	switch value := value.(type) {
	case bool:
		return types.BoolValue(value)
	case json.Number:
		number, _, _ := big.ParseFloat(value.String(), 10, 512, big.ToNearestEven) // JSON's numbers parse.
		return types.NumberValue(number)
	case []any:
		elements, elementTypes := make([]attr.Value, len(value)), make([]attr.Type, len(value))
		for i, element := range value {
			elements[i] = terraformValue(ctx, element)
			elementTypes[i] = elements[i].Type(ctx)
		}
		return types.TupleValueMust(elementTypes, elements)
	case map[string]any:
		members, memberTypes := map[string]attr.Value{}, map[string]attr.Type{}
		for key, member := range value {
			if member != nil {
				members[key] = terraformValue(ctx, member)
				memberTypes[key] = members[key].Type(ctx)
			}
		}
		return types.ObjectValueMust(memberTypes, members)
	default:
		return types.StringValue(ironic.Text(value))
	}
}

// hasUnknown is the opposite of fullyKnown, for decoders that have no context.
func hasUnknown(value attr.Value) bool {
	switch value := value.(type) {
	case nil:
		return false
	case types.Dynamic:
		return value.IsUnknown() || hasUnknown(value.UnderlyingValue())
	case types.Object:
		return value.IsUnknown() || slices.ContainsFunc(slices.Collect(maps.Values(value.Attributes())), hasUnknown)
	case types.Map:
		return value.IsUnknown() || slices.ContainsFunc(slices.Collect(maps.Values(value.Elements())), hasUnknown)
	}
	list, isList := value.(interface{ Elements() []attr.Value })
	return value.IsUnknown() || (isList && slices.ContainsFunc(list.Elements(), hasUnknown))
}
