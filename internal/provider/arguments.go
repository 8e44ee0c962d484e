package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// text is a short name for the conversion that nearly every decoder uses.
func text(value types.String) string { return convert.Text(value) }

func unlessFalse(value types.Bool) bool {
	return value.IsNull() || value.IsUnknown() || value.ValueBool()
}

// fullyKnown reports whether no part of any of the values is unknown.
func fullyKnown(ctx context.Context, values ...attr.Value) bool {
	return !slices.ContainsFunc(values, func(value attr.Value) bool {
		raw, err := value.ToTerraformValue(ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}

// argument parses a value that is set, and reports a failure on its attribute.
func argument[T any](diags *diag.Diagnostics, at path.Path, value types.String, parse func(string) (T, error)) (parsed T) {
	if text(value) == "" {
		return parsed
	}
	parsed, err := parse(text(value))
	invalid(diags, at, err)
	return parsed
}

// invalid reports err, if there is one, on an attribute.
func invalid(diags *diag.Diagnostics, at path.Path, err error) {
	if err == nil {
		return
	}
	// Terraform finds the line of an argument, but not of what is nested in one.
	root := path.Root(at.Steps()[0].String())
	diags.AddAttributeError(root, "Invalid "+at.String(), convert.Sentence(err))
}

// invalidUnquoted is invalid for an argument that may hold a password. With an attribute's path, Terraform would quote its line.
func invalidUnquoted(diags *diag.Diagnostics, what string, err error) {
	if err != nil {
		diags.AddError("Invalid "+what, convert.Sentence(err))
	}
}

// parses makes a validator of a parser.
func parses[T any](what string, parse func(string) (T, error)) validator.String {
	return parseValidator{what: what, check: func(text string) error {
		_, err := parse(text)
		return err
	}}
}

type parseValidator struct {
	what  string
	check func(string) error
}

func (v parseValidator) Description(context.Context) string { return "must be a valid " + v.what }

func (v parseValidator) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v parseValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if given := text(req.ConfigValue); given != "" {
		if err := v.check(given); err != nil {
			resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+v.what, convert.Sentence(err))
		}
	}
}

// oneOf parses a keyword in any letter case. The first choice is the default.
func oneOf[K ~string](choices ...K) func(string) (K, error) {
	return func(text string) (K, error) {
		switch choice := K(strings.ToLower(text)); {
		case choice == "":
			return choices[0], nil
		case slices.Contains(choices, choice):
			return choice, nil
		default:
			return "", fmt.Errorf("%.80q is not one of: %s", text, strings.ReplaceAll(strings.Trim(fmt.Sprint(choices), "[]"), " ", ", "))
		}
	}
}

// keyword reads an argument that its validator has checked with the same parser.
func keyword[K ~string](value types.String, parse func(string) (K, error)) K {
	choice, _ := parse(text(value))
	return choice
}

// refreshText returns an optional argument as Ironic now has it. One that is
// unset is not ours to track, and an equal one keeps the user's spelling.
func refreshText(prior types.String, remote string, parse func(string) (string, error)) types.String {
	if normal, err := parse(text(prior)); text(prior) == "" || (err == nil && normal == remote) {
		return prior
	}
	return convert.TextOrNull(remote)
}

func verbatim(text string) (string, error) { return text, nil }

// refreshBool is refreshText for a boolean.
func refreshBool(prior types.Bool, remote *bool) types.Bool {
	if prior.IsNull() {
		return prior
	}
	return types.BoolPointerValue(remote)
}

// fill sets a computed value that the plan left open, and keeps a promised one.
func fill[V attr.Value](planned *V, actual V) {
	if (*planned).IsUnknown() {
		*planned = actual
	}
}

// lenient collects the problems of a value that was validated before, or that
// came from Ironic into state. Nobody reads them.
func lenient() *diag.Diagnostics { return new(diag.Diagnostics) }
