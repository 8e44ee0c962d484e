package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// olderState is a resource as openshift-metal3/ironic or metal3-community/ironic stored it.
// Both call their shape version 0.
type olderState struct {
	attributes map[string]any
	// community state wraps each Dynamic value as {value, type}.
	community bool
}

// decodeOlderState fits version 0 of a resource to today's schema. Attributes that are gone are
// dropped. New ones are null, the claim among them, which tells a resource that it owns nothing yet.
func decodeOlderState(typeName string, raw *tfprotov6.RawState, schema tftypes.Type) (tftypes.Value, error) {
	if len(raw.JSON) == 0 {
		return tftypes.Value{}, errors.New("it was last written by Terraform 0.11 or older; refresh it once with the older provider and Terraform 0.12 or newer")
	}
	var state olderState
	decoder := json.NewDecoder(bytes.NewReader(raw.JSON))
	decoder.UseNumber()
	if err := decoder.Decode(&state.attributes); err != nil {
		return tftypes.Value{}, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if id, _ := state.attributes["id"].(string); id == "" {
		return tftypes.Value{}, errors.New("it has no id; remove the resource from state and import it")
	}

	// The providers share one type name, and a map of the user's may look like a wrapper.
	_, hasFixedIPs := state.attributes["fixed_ips"]
	state.community = hasFixedIPs || (typeName != "ironic_deployment" && typeName == firstName(typeName))
	if state.community {
		state.translate(typeName)
	}

	object, _ := schema.(tftypes.Object)
	fitted := map[string]any{}
	for name, target := range object.AttributeTypes {
		if target.Is(tftypes.DynamicPseudoType) {
			fitted[name] = state.dynamic(name)
		} else {
			fitted[name] = fitOlderValue(state.plain(name), target)
		}
	}
	encoded, err := json.Marshal(fitted)
	if err != nil {
		return tftypes.Value{}, err
	}
	return tfprotov6.RawState{JSON: encoded}.Unmarshal(schema)
}

func firstName(typeName string) string { return strings.TrimSuffix(typeName, "_v1") }

// plain returns an attribute without its wrapper.
func (s olderState) plain(name string) any {
	if wrapper, isObject := s.attributes[name].(map[string]any); isObject && s.community && wrapper["type"] != nil {
		return wrapper["value"]
	}
	return s.attributes[name]
}

// dynamic returns an attribute with a wrapper. A map of strings is taken for the object that a
// literal in a configuration makes.
func (s olderState) dynamic(name string) any {
	if s.community {
		return s.attributes[name]
	}
	members, _ := s.attributes[name].(map[string]any)
	if len(members) == 0 {
		return nil
	}
	memberTypes := map[string]string{}
	for key := range members {
		memberTypes[key] = "string"
	}
	return map[string]any{"value": members, "type": []any{"object", memberTypes}}
}

// fitOlderValue converts a value to a type. Older state does not tell empty from unset, and unset
// is the likelier; a wrong guess costs an update in place.
func fitOlderValue(value any, target tftypes.Type) any {
	members, _ := value.(map[string]any)
	elements, _ := value.([]any)
	switch target := target.(type) {
	case tftypes.Object:
		return fitOlderObject(members, target)
	case tftypes.Map:
		return fitOlderMap(members)
	case tftypes.List:
		return fitOlderList(elements, target.ElementType)
	case tftypes.Set:
		return fitOlderList(elements, target.ElementType)
	}
	text := ironic.Text(value)
	if text == "" {
		return nil
	}
	if target.Is(tftypes.Bool) {
		flag, _ := strconv.ParseBool(text) // The older provider read any other word as false too.
		return flag
	}
	return text
}

func fitOlderObject(members map[string]any, target tftypes.Object) any {
	if len(members) == 0 {
		return nil
	}
	fitted := map[string]any{}
	for name, memberType := range target.AttributeTypes {
		fitted[name] = fitOlderValue(members[name], memberType)
	}
	return fitted
}

// fitOlderMap makes a map of strings, in which nested values are JSON.
func fitOlderMap(members map[string]any) any {
	if len(members) == 0 {
		return nil
	}
	fitted := map[string]string{}
	for key, member := range members {
		fitted[key] = ironic.Text(member)
	}
	return fitted
}

func fitOlderList(elements []any, target tftypes.Type) any {
	var fitted []any
	for _, element := range elements {
		if value := fitOlderValue(element, target); value != nil {
			fitted = append(fitted, value)
		}
	}
	return fitted
}
