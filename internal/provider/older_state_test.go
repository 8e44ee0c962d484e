package provider

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func storedStateType(t testing.TB, typeName string) tftypes.Type {
	t.Helper()
	for _, build := range (ironicProvider{}).Resources(t.Context()) {
		r, metadata := build(), resource.MetadataResponse{}
		if r.Metadata(t.Context(), resource.MetadataRequest{}, &metadata); metadata.TypeName == typeName {
			var response resource.SchemaResponse
			r.Schema(t.Context(), resource.SchemaRequest{}, &response)
			return response.Schema.Type().TerraformType(t.Context())
		}
	}
	t.Fatalf("no resource is called %s", typeName)
	return nil
}

// Each case holds the attributes, apart from the id, as they were stored and as they are today.
var olderStateCases = map[string]struct{ typeName, stored, today string }{
	"empty is unset": {"ironic_node_v1", `"owner": "", "extra": {}, "ports": [], "gone": 1, "clean": false`, `"clean": false`},
	"strings become what the schema has": {
		"ironic_node_v1", `"ports": [{"address": "a", "pxe_enabled": "false"}, {"address": "b"}], "power_state_timeout": 30`,
		`"ports": [{"address": "a", "pxe_enabled": false}, {"address": "b"}], "power_state_timeout": 30`,
	},
	"a map that looks like a wrapper": {"ironic_port_v1", `"extra": {"type": "a", "value": "b"}`, `"extra": {"type": "a", "value": "b"}`},
	"metadata that looks like a wrapper": {
		"ironic_deployment", `"metadata": {"type": "a", "value": "b"}`,
		`"metadata": {"value": {"type": "a", "value": "b"}, "type": ["object", {"type": "string", "value": "string"}]}`,
	},
	"nested values become JSON": {
		"ironic_port", `"extra": {"value": {"big": 9007199254740993, "vlans": [1, 2]}, "type": "ignored"}`,
		`"extra": {"big": "9007199254740993", "vlans": "[1,2]"}`,
	},
	"readings are not requests": {"ironic_node", `"target_power_state": "rebooting", "maintenance": true, "name": "b", "full_name": "a~b"`, `"name": "a~b"`},
	"user data as an object": {
		"ironic_deployment", `"fixed_ips": null, "deploy_steps": [], "user_data": {"value": {"a": 1}, "type": ["object", {"a": "number"}]}`,
		`"user_data": "{\"a\":1}"`,
	},
}

func attributesWithID(attributes string) *tfprotov6.RawState {
	return &tfprotov6.RawState{JSON: []byte(`{"id": "x", ` + attributes + `}`)}
}

func TestOlderStateIsFittedToTheSchema(t *testing.T) {
	for situation, c := range olderStateCases {
		t.Run(situation, func(t *testing.T) {
			schema := storedStateType(t, c.typeName)
			want, err := attributesWithID(c.today).Unmarshal(schema)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := decodeStoredState(c.typeName, 0, attributesWithID(c.stored), schema); err != nil || !got.Equal(want) {
				t.Errorf("got %v, %v\nwant %v", got, err, want)
			}
		})
	}
}

func TestUnreadableStateNamesTheCause(t *testing.T) {
	for cause, c := range map[string]struct {
		version int64
		raw     *tfprotov6.RawState
	}{
		"Terraform 0.11": {0, &tfprotov6.RawState{Flatmap: map[string]string{"id": "x"}}},
		"no id":          {0, &tfprotov6.RawState{JSON: []byte(`null`)}},
		"newer provider": {stateVersion + 1, attributesWithID(`"name": "a"`)},
	} {
		if _, err := decodeStoredState("ironic_node", c.version, c.raw, storedStateType(t, "ironic_node")); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func FuzzOlderState(f *testing.F) {
	schemas := map[string]tftypes.Type{}
	for _, c := range olderStateCases {
		schemas[c.typeName] = storedStateType(f, c.typeName)
		f.Add(attributesWithID(c.stored).JSON)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		for typeName, schema := range schemas {
			if state, err := decodeOlderState(typeName, &tfprotov6.RawState{JSON: stored}, schema); err == nil && (state.IsNull() || !state.IsFullyKnown()) {
				t.Errorf("%s became %v", typeName, state)
			}
		}
	})
}
