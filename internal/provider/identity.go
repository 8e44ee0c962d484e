package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// identifiedByUUID is embedded by the resources that stand for an Ironic object.
type identifiedByUUID struct{}

func (identifiedByUUID) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true, Description: "The UUID in Ironic; for a deployment, that of its node."},
	}}
}

func setIdentity(ctx context.Context, diags *diag.Diagnostics, identity *tfsdk.ResourceIdentity, id types.String) {
	diags.Append(identity.SetAttribute(ctx, path.Root("id"), id)...)
}

// importID returns what the user gave to find an object by.
func importID(ctx context.Context, diags *diag.Diagnostics, req resource.ImportStateRequest) string {
	if req.ID != "" {
		return usertext.Trim(req.ID)
	}
	var id types.String
	diags.Append(req.Identity.GetAttribute(ctx, path.Root("id"), &id)...)
	return text(id)
}

// blankModel returns a model whose attributes are all typed nulls, but for its ID.
func blankModel[M any](ctx context.Context, diags *diag.Diagnostics, state *tfsdk.State, id string) (model M) {
	diags.Append(state.SetAttribute(ctx, path.Root("id"), id)...)
	diags.Append(state.Get(ctx, &model)...)
	return model
}
