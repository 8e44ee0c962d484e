package convert

import (
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// JSON converts a Terraform value to the types that decoding JSON gives. Unknown parts become null.
func JSON(value attr.Value) any {
	if value == nil || value.IsNull() || value.IsUnknown() {
		return nil
	}
	switch value := value.(type) {
	case types.Dynamic:
		return JSON(value.UnderlyingValue())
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
			list = append(list, JSON(element))
		}
		return list
	default:
		return value.String()
	}
}

func jsonMembers(members map[string]attr.Value) map[string]any {
	object := make(map[string]any, len(members))
	for key, member := range members {
		object[key] = JSON(member)
	}
	return object
}
