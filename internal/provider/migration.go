package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// migratable is a resource that takes over state from an older provider or from its other name.
type migratable interface {
	resource.ResourceWithUpgradeState
	resource.ResourceWithMoveState
}

// migrating is embedded by each migratable resource.
type migrating struct{ typeName string }

func (m migrating) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = m.typeName
}

func (m migrating) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			var err error
			resp.State.Raw, err = decodeStoredState(m.typeName, 0, req.RawState, resp.State.Schema.Type().TerraformType(ctx))
			report(&resp.Diagnostics, "Unable to upgrade state", m.typeName, err)
		},
	}}
}

// MoveState ignores the source's provider address, since any provider may be installed under any.
func (m migrating) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{
		StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
			if firstName(req.SourceTypeName) != firstName(m.typeName) {
				return // The framework reports that the types do not match.
			}
			diags := &resp.Diagnostics
			state, err := decodeStoredState(req.SourceTypeName, req.SourceSchemaVersion, req.SourceRawState, resp.TargetState.Raw.Type())
			if report(diags, "Unable to move state", req.SourceTypeName, err); err != nil {
				return
			}
			resp.TargetState.Raw, resp.TargetPrivate = state, req.SourcePrivate
			var id types.String
			diags.Append(resp.TargetState.GetAttribute(ctx, path.Root("id"), &id)...)
			setIdentity(ctx, diags, resp.TargetIdentity, id)
		},
	}}
}

func decodeStoredState(typeName string, version int64, raw *tfprotov6.RawState, schema tftypes.Type) (tftypes.Value, error) {
	switch version {
	case 0:
		return decodeOlderState(typeName, raw, schema)
	case stateVersion:
		return raw.UnmarshalWithOpts(schema, tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
	default:
		return tftypes.Value{}, fmt.Errorf("it has version %d, and this provider reads up to %d; use a newer provider", version, stateVersion)
	}
}
