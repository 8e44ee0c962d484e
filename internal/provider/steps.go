package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// stepsDescription is for a dynamic attribute, since args may nest to any depth and no typed attribute can hold that.
const stepsDescription = "A list of objects with `interface`, `step` and, if the step takes any, `args`."

// decodeSteps gives nothing while any part is unknown. Its errors name the step by its place.
func decodeSteps(diags *diag.Diagnostics, value types.Dynamic, parse func(string) ([]hardware.Step, error)) []hardware.Step {
	if value.IsNull() || hasUnknown(value) {
		return nil
	}
	list, _ := convert.JSON(value).([]any)
	steps, err := parse(ironic.Text(list))
	if err == nil && len(steps) == 0 {
		err = errors.New(`expected a list of one or more objects, such as [{ interface = "deploy", step = "erase_devices" }], with no jsonencode`)
	}
	if ironic.IsSecretSetting(ironic.Text(convert.JSON(value))) {
		invalidUnquoted(diags, "steps", err)
	} else {
		invalid(diags, path.Root("steps"), err)
	}
	return steps
}

// refuseUnmaskedSecrets is for steps that Ironic stores. Its error has no attribute
// path, because Terraform would then quote the line that holds the secret.
func refuseUnmaskedSecrets(diags *diag.Diagnostics, listName string, steps []hardware.Step) {
	for _, step := range steps {
		if name := ironic.UnmaskedSecret(step.Args); name != "" {
			diags.AddError("Secret in stored steps", fmt.Sprintf("The step %s of %s sets %[3]q. Ironic would not mask its value, and would show it to everyone "+
				"who may list runbooks or deploy templates.\n\nRemove it from the steps. Set a BIOS password on each ironic_node instead:\n\n"+
				"  bios_settings = jsonencode([{ name = %[3]q, value = var.bios_password }])\n"+
				"  clean         = true # For a deployed host: service_when_deployed = true\n\n"+
				"Give any other secret in the steps of an ironic_clean or ironic_service action.", step, cmp.Or(listName, "this resource"), name))
		}
	}
}

// encodeSteps gives steps from Ironic as a user would write them.
func encodeSteps(ctx context.Context, documents []ironic.Document) types.Dynamic {
	steps := make([]any, len(documents))
	for i, document := range documents {
		step := without(document, "order")
		if len(step.Object("args")) == 0 {
			delete(step, "args")
		}
		steps[i] = map[string]any(step)
	}
	return types.DynamicValue(terraformValue(ctx, steps))
}
