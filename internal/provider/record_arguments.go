package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// parentNodeAttribute forces replacement, since a node that is itself replaced
// takes its ports and port groups with it.
func parentNodeAttribute() schema.StringAttribute {
	const when = "Another node forces replacement."
	anotherNode := func(_ context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
		was, _ := parseRecordUUID(text(req.StateValue))
		will, _ := parseRecordUUID(text(req.PlanValue))
		resp.RequiresReplace = was != will
	}
	return schema.StringAttribute{
		Required:            true,
		MarkdownDescription: "UUID of the node. " + when,
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplaceIf(anotherNode, when, when)},
	}
}

func parseRecordUUID(text string) (string, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return "", fmt.Errorf("%.80q is not a UUID; refer to the id of a resource or data source", text)
	}
	return id.String(), nil
}

// nonEmptyArgument is argument for one that must be set.
func nonEmptyArgument[T any](diags *diag.Diagnostics, name string, value types.String, parse func(string) (T, error)) T {
	return requiredArgument(diags, path.Root(name), value, parse)
}

// requiredArgument is nonEmptyArgument at any depth.
func requiredArgument[T any](diags *diag.Diagnostics, at path.Path, value types.String, parse func(string) (T, error)) T {
	if !value.IsUnknown() && text(value) == "" {
		invalid(diags, at, errors.New("it is required, and must not be empty"))
	}
	return argument(diags, at, value, parse)
}

// flagField encodes an optional boolean for a provision.RecordSpec.
func flagField(value types.Bool) any {
	if flag := convert.KnownBool(value); flag != nil {
		return *flag
	}
	return nil
}

// onlyIf returns the value, or else the zero value of its type.
func onlyIf[T any](wanted bool, value T) (result T) {
	if wanted {
		return value
	}
	return result
}
