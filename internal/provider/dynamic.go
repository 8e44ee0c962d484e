package provider

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// jsonObject decodes an argument that takes any nested object, or its JSON. An
// empty one gives nil.
func jsonObject(value types.Dynamic) (object any, err error) {
	object = jsonValue(value)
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

// jsonValue converts a Terraform value. Unknown parts become null.
func jsonValue(value attr.Value) any {
	if value == nil || value.IsNull() || value.IsUnknown() {
		return nil
	}
	switch value := value.(type) {
	case types.Dynamic:
		return jsonValue(value.UnderlyingValue())
	case types.String:
		return value.ValueString()
	case types.Bool:
		return value.ValueBool()
	case types.Number:
		return json.Number(value.ValueBigFloat().Text('f', -1))
	case types.Object:
		return jsonMembers(value.Attributes())
	case types.Map:
		return jsonMembers(value.Elements())
	case interface{ Elements() []attr.Value }:
		list := []any{}
		for _, element := range value.Elements() {
			list = append(list, jsonValue(element))
		}
		return list
	default:
		return value.String()
	}
}

func jsonMembers(members map[string]attr.Value) map[string]any {
	object := make(map[string]any, len(members))
	for key, member := range members {
		object[key] = jsonValue(member)
	}
	return object
}
